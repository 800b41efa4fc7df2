// The entry `belfry/testing`.
import { once } from 'node:events';
import { type Client, createClient, type Scene } from '../clients/sdk/client.ts';
import { connect } from '../clients/sdk/http.ts';
import type { Json } from '../clients/sdk/wire.ts';
import type { Page } from '../lambdas/contract/fields.ts';
import type { InboxItem } from '../lambdas/contract/inbox.ts';
import type { NewTenant } from '../lambdas/contract/tenants.ts';
import type { UserChange } from '../lambdas/contract/users.ts';
import type { OutsideChannel } from '../lambdas/contract/vocabulary.ts';
import { runChild } from './child.ts';
import type { Mode } from './stand-ins/controls.ts';
import type { SentItem } from './stand-ins/stand-in.ts';

export interface TenantSetup extends Partial<Json<typeof NewTenant>> {
  users?: Json<typeof UserChange>[];
  /** Definitions by code. */
  scenes?: Record<string, Scene>;
}

export interface TestTenant {
  id: string;
  apiKey: string;
  client: Client;
  /** A user's newest 100 items, as their browser would get them. */
  inbox(user: string | number): Promise<InboxItem[]>;
}

export interface LocalBelfry {
  url: string;
  wsUrl: string;
  busName: string;
  operatorKey: string;
  /** Options that point an AWS SDK client at the local bus. */
  aws: { endpoint: string; region: string; credentials: { accessKeyId: string; secretAccessKey: string } };
  /** Makes a tenant with every channel set up against a stand-in. One for each test keeps tests apart. */
  createTenant(setup?: TenantSetup): Promise<TestTenant>;
  /** Resolves when all that was sent has been worked through, apart from what waits for a later time. */
  idle(): Promise<void>;
  /** Moves the clock on, and waits for the retries and timed sends that fall due. */
  advance(seconds: number): Promise<void>;
  /** All that the providers' stand-ins have accepted, oldest first. */
  sent(): Promise<SentItem[]>;
  setChannel(channel: OutsideChannel, mode: Mode): Promise<void>;
  close(): Promise<void>;
}

type HostReply = { id: number; value?: unknown; error?: string };

/** Starts the whole stack in memory, on a free loopback port. */
export async function startBelfry(): Promise<LocalBelfry> {
  const child = await runChild('testing-host');
  const exited = once(child, 'exit');
  const waiting = new Map<number, (answer: HostReply) => void>();
  child.on('message', (answer: HostReply) => waiting.get(answer.id)?.(answer));
  let calls = 0;
  let tenants = 0;

  async function call<T>(name: string, ...args: unknown[]): Promise<T> {
    const id = calls++;
    const { value, error } = await Promise.race([
      new Promise<HostReply>((resolve) => {
        waiting.set(id, resolve);
        // A send fails only when the process is ending, which is reported below.
        child.send({ id, name, args }, () => undefined);
      }),
      exited.then((): HostReply => ({ id, error: 'The local Belfry has stopped.' })),
    ]);
    waiting.delete(id);
    if (error !== undefined) throw new Error(error);
    return value as T;
  }

  async function close(): Promise<void> {
    if (child.connected) child.disconnect();
    await exited;
  }

  const about = await call<Pick<LocalBelfry, 'url' | 'wsUrl' | 'busName' | 'operatorKey' | 'aws'>>('describe');
  return {
    ...about,
    async createTenant({ id = `tenant${++tenants}`, ...setup } = {}) {
      const apiKey = await call<string>('createTenant', { id, ...setup });
      const client = createClient({ url: about.url, apiKey });
      async function inbox(user: string | number) {
        const asUser = connect({ url: about.url, apiKey: (await client.token({ user })).token });
        return (await asUser<Page<InboxItem>>('GET', '/v1/inbox?limit=100')).items;
      }
      return { id, apiKey, client, inbox };
    },
    idle: () => call('idle'),
    advance: (seconds) => call('advance', seconds),
    sent: () => call('sent'),
    setChannel: (channel, mode) => call('setChannel', channel, mode),
    close,
  };
}
