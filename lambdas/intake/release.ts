import { marketingWait } from '../delivery/lanes.ts';
import { loadSettings } from '../directory/tenants.ts';
import { wake } from '../inbox/actions.ts';
import { cancelOthers, recall, wasCancelled } from '../notifications/cancel.ts';
import { keepContentUntil } from '../notifications/content.ts';
import { closeDigest, gather } from '../notifications/digests.ts';
import { handOn } from '../notifications/dispatch.ts';
import { end, open, retainedUntil } from '../notifications/lifecycle.ts';
import { loadAddressed } from '../notifications/load.ts';
import { type Row, tenantOf } from '../notifications/notification.ts';
import { stepsOf } from '../notifications/steps.ts';
import { changeRow, type Written } from '../notifications/store.ts';
import { type Key, keyOf } from '../platform/table.ts';
import { loadScene } from '../scenes/catalog.ts';
import { hasCome } from '../scheduler/due.ts';
import type { Accepting } from './accept.ts';
import { checkTimes } from './prepare.ts';

export const releaseTime = (row: Row) => stepsOf(row).find(({ name }) => name === 'release')?.at;

/**
 * Moves on a row that was waiting for its time: a timed notification, a digest, or a snoozed item. Passing the row
 * itself saves a read. `follow` acts on the signal of its write.
 */
export async function release(
  services: Accepting,
  target: Key | Row,
  follow = (written: Written): unknown => handOn(services, [written]),
): Promise<void> {
  const { main, inbox } = services;
  const { row, settings, user } = await loadAddressed(services, target);
  const at = row && releaseTime(row);
  if (!row || !settings || user?.erasing || at === undefined || !(await hasCome(at))) return;

  const change = async (edit: (row: Row) => unknown, by: 'writer' | 'sweeper' = 'writer') => {
    const written = await changeRow(
      inbox,
      row,
      (now) => now.hold === row.hold && releaseTime(now) === at && edit(now),
      { by },
    );
    if (written) await follow(written);
    return written?.row;
  };
  if (!row.hold) await change(wake);
  if (!row.hold || !row.version) return;
  const scene = await loadScene(main, settings.tenant.id, row.version);
  const context = { settings, scene };
  if (row.hold === 'collecting' || row.hold === 'sealed') await closeDigest(services, context, user, row);
  else if (await wasCancelled(main, row)) await recall(services, row);
  else if (scene.digest && !user) await change((now) => end(now, 'cancelled'));
  else if (scene.digest && user) {
    const member = row.hold === 'gathering' ? row : await change((now) => Object.assign(now, { hold: 'gathering' }));
    if (member) await gather(services, context, user, member);
  } else {
    const turn = row.lane === 'marketing' ? await marketingWait(main, settings, 'inbox', row.turn) : undefined;
    if (turn) await change((now) => Object.assign(now, { sendAt: Math.round(turn.at), turn }), 'sweeper');
    else await change((now) => open(now, user, scene));
  }
}

/** Sends a draft: at `sendAt`, at the time that it was given, or else now. */
export async function publishDraft(
  services: Accepting,
  draft: Row,
  sendAt = draft.sendAt ?? Date.now(),
): Promise<void> {
  if (draft.hold !== 'draft' || !draft.version || !draft.user) return;
  if (sendAt > Date.now()) checkTimes({ sendAt, expiresAt: draft.expiresAt });
  const { main } = services;
  const tenant = tenantOf(draft);
  const [settings, scene] = await Promise.all([loadSettings(main, tenant), loadScene(main, tenant, draft.version)]);
  await cancelOthers(services, { settings, scene }, draft, [draft.user]);
  const ttl = retainedUntil(services.retention, sendAt);
  await keepContentUntil(main, { ...draft, ttl });
  const schedule = (row: Row) => row.hold === 'draft' && Object.assign(row, { hold: 'scheduled', sendAt, ttl });
  const written = await changeRow(services.inbox, draft, schedule, { by: 'writer' });
  if (sendAt <= Date.now()) await release(services, keyOf(draft));
  else await handOn(services, [written]);
}
