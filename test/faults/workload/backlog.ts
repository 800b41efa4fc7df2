// More timed notifications than the sweeper queues itself, so that it must pass pages of them to the workers.
import pMap from 'p-map';
import type { Tenant } from './cast.ts';
import type { Stage } from './stage.ts';

export const CROWD = Array.from({ length: 100 }, (_, index) => `crowd${index}`);
export const BACKLOG_KEYS = Array.from({ length: 10 }, (_, index) => `backlog${index}`);

export async function sendBacklog({ time }: Stage, { id, api }: Tenant): Promise<void> {
  await api.ok('POST', '/v1/users', { users: CROWD.map((user) => ({ id: user })) });
  // In parts small enough to get through the faults.
  const parts = BACKLOG_KEYS.flatMap((bizId) =>
    Array.from({ length: 10 }, (_, n) => ({ bizId, to: CROWD.slice(10 * n, 10 * n + 10) })),
  );
  const send = ({ bizId, to }) =>
    api.ok('POST', '/v1/notifications', {
      scene: 'note',
      to,
      bizId,
      data: { label: `${id}.${bizId}` },
      sendAt: time(400),
    });
  await pMap(parts, send, { concurrency: 4 });
}
