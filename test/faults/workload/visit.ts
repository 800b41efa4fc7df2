import { isDeepStrictEqual } from 'node:util';
import { WebSocket } from 'ws';
import { type Tenant, titleOf, tokenFor } from './cast.ts';
import { type Expectation, ledgerOf } from './ledger.ts';
import type { Round } from './plan.ts';
import type { Stage } from './stage.ts';

const SNOOZE_MS = 300_000;
const RESULTS: Record<string, Expectation> = {
  read: { shelf: 'open', read: true },
  unread: { shelf: 'open', read: false },
  archive: { shelf: 'archived', read: true },
  snooze: { shelf: 'open', read: false },
  'read-all': { shelf: 'open', read: true },
  ack: { shelf: 'open', read: true },
  cancel: { shelf: 'cancelled' },
  delete: { shelf: 'deleted' },
};

/** One user works through their inbox while more arrives, and looks at the badge after each action. */
export async function visit(stage: Stage, tenant: Tenant, { user, actions }: Round['visits'][number]): Promise<void> {
  const { world, round } = stage;
  const own = ledgerOf(stage.ledger, tenant.id, user);
  const token = await tokenFor(tenant, user);
  const api = world.as(token);
  // A socket only hints, so one that a fault keeps from opening is not tried again.
  const socket = new WebSocket(`${(await world.addresses()).wsUrl}?token=${token}`).on('error', () => undefined);
  socket.on('message', (frame) => own.announced.push(...[JSON.parse(String(frame)).id ?? []].flat()));
  stage.atEnd(() => socket.terminate());

  function note(title: string, action: string): void {
    own.expected[title] = { ...RESULTS[action] };
    own.done[title] = [...(own.done[title] ?? []), action];
  }

  let items = await api.list('/v1/inbox');
  for (const { name, scene, key } of actions) {
    const title = titleOf(tenant.id, scene, key);
    const item = items.find((each) => each.title === title);
    if (name === 'read-all') {
      await api.ok('POST', '/v1/inbox/read-all', {});
      own.clearedIn = round;
      // A snoozed item may or may not have come back in time.
      for (const each of Object.values(own.expected)) if (each.read === false) each.read = undefined;
      for (const each of items) if (each.kind !== 'notice') note(each.title, name);
    } else if (name === 'cancel') {
      await tenant.api.ok('POST', '/v1/notifications/cancel', { scene, bizId: key, to: user });
      note(title, name);
    } else if (item) {
      const body = name === 'snooze' ? { until: new Date((await world.command('now')) + SNOOZE_MS) } : undefined;
      const [method, path] = name === 'delete' ? ['DELETE', item.id] : ['POST', `${item.id}/${name}`];
      const answer = await api(method, `/v1/inbox/${path}`, body);
      if (answer.status < 300) note(title, name);
      else if (answer.body.code !== 'notice_closed') throw new Error(`${name} of ${title} answered ${answer.status}`);
    }
    const before = await api.list('/v1/inbox');
    const count = await api.ok('GET', '/v1/inbox/count');
    items = await api.list('/v1/inbox');
    if (isDeepStrictEqual(before, items)) own.badges.push({ count, items });
  }
}
