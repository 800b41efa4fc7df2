// Type-checked inside a project that has installed the package.
import type { BelfryEvent, Client } from 'belfry/client';
import type { InboxCount } from 'belfry/inbox';

interface Order {
  orderNo: string;
  lines: { price: number }[];
}

export async function send(client: Client, data: Order): Promise<BelfryEvent> {
  await client.send({ scene: 'paid', to: 'u1', data, extra: data });
  // @ts-expect-error: data is an object
  await client.send({ scene: 'paid', to: 'u1', data: [data] });
  return { scene: 'paid', to: 'u1', data };
}

export const listen = (show: (count: InboxCount) => void) =>
  addEventListener('belfry-count', ({ detail }) => show(detail));
