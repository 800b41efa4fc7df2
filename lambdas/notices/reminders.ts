import { chainsOf } from '../contract/chains.ts';
import { findSettings } from '../directory/tenants.ts';
import { awaitsAck } from '../inbox/audit.ts';
import { planDeliveries } from '../notifications/delivery-state/attempts.ts';
import { blankRow, open } from '../notifications/lifecycle.ts';
import { userOf } from '../notifications/load.ts';
import { handleIn, type Row, rowKey, tenantOf } from '../notifications/notification.ts';
import { changeRow, createRow } from '../notifications/store.ts';
import { creationId } from '../platform/ids.ts';
import { invalid, orProblem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { loadScene } from '../scenes/catalog.ts';
import type { Running } from '../tasks/task.ts';
import { addDeed, type Channels, type Deed, type Notice, withDeed } from './notice.ts';
import { START } from './recipients.ts';
import { newRound, type Progress, type Round, startRound } from './round.ts';
import type { Call } from './sending.ts';
import { visitUnacknowledged } from './visit.ts';

const deedOf = ({ id, beginsAt, by, channels }: Round): Deed => ({
  id,
  action: 'reminded',
  at: beginsAt,
  by,
  channels,
});

export async function remind(
  services: Needs<'main' | 'queues'>,
  notice: Notice,
  channels: Channels | undefined,
  { by, idempotencyKey }: Call,
): Promise<Notice> {
  const { templates } = await loadScene(services.main, notice.owner, notice.version);
  const names = channels?.flat() ?? [];
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) !== index) throw invalid(`channels: names ${name} twice`);
    if (!templates[name]) throw invalid(`channels: the notice was sent with no template for ${name}`);
  }
  const id = creationId(notice.owner, `reminder of ${notice.sk}`, idempotencyKey);
  const round = { ...newRound(notice, 'remind', id, by), channels };
  if (!withDeed(notice, deedOf(round))) return notice;
  // The round comes first and records itself too, so the record never names a reminder that nothing will send.
  await startRound(services, round);
  return addDeed(services.main, notice, deedOf(round));
}

/** The inbox item returns to the top, unread. Outside channels go in a row of their own, with its own retries. */
export async function remindStep(services: Running, notice: Notice, round: Round, hops: number): Promise<Progress> {
  const { main, inbox, retention } = services;
  if (notice.status !== 'open') return { done: true };
  // A scheduled reminder still goes out if the history has no room for it.
  await orProblem(() => addDeed(main, notice, deedOf(round)));
  const scene = await loadScene(main, notice.owner, notice.version);
  // The inbox cannot fail, so nothing after it in a chain would get its turn.
  const chains = chainsOf(round.channels ?? notice.channels).map((chain) =>
    chain.filter((_, index) => !chain.slice(0, index + 1).some(({ channel }) => channel === 'in_app')),
  );

  const isOwed = (row: Row) => awaitsAck(row) && row.inbox !== undefined && row.createdAt <= round.beginsAt;
  const raise = (row: Row) => {
    if (!row.audit || !isOwed(row) || (row.audit.remindedAt ?? 0) >= round.beginsAt) return false;
    row.audit.remindedAt = Date.now();
    row.inbox = { state: 'flagged' };
    return true;
  };
  const sendOutside = async (row: Row) => {
    const [tenant, handle] = [tenantOf(row), handleIn(row)];
    const [settings, user] = await Promise.all([findSettings(main, tenant), userOf(main, row)]);
    if (!settings || !user || user.erasing) return undefined;
    const key = rowKey(tenant, handle, scene.code, `${notice.sk}#${round.id}`);
    const reminder: Row = {
      ...blankRow(key, settings.tenant, user, scene, { bizId: notice.sk }, retention),
      ...{ bulk: true, ref: row.ref, addresses: row.addresses, reminds: notice.sk, deliveries: planDeliveries(chains) },
    };
    open(reminder, { ...user, ...row.addresses }, scene);
    return createRow(inbox, reminder, { by: 'writer' });
  };

  const progress = await visitUnacknowledged(services, notice, { from: round.place ?? START, hops }, (row) =>
    Promise.all([
      changeRow(inbox, row, raise, { by: 'writer' }),
      isOwed(row) && chains.flat().length ? sendOutside(row) : undefined,
    ]),
  );
  return progress.place ? progress : { done: true };
}
