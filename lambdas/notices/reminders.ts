import { chainsOf } from '../contract/chains.ts';
import { findSettings } from '../directory/tenants.ts';
import { awaitsAck } from '../inbox/audit.ts';
import { planDeliveries } from '../notifications/delivery-state/attempts.ts';
import { newNotification, open } from '../notifications/lifecycle.ts';
import { userOf } from '../notifications/load.ts';
import { handleIn, type Notification, notificationKey, tenantOf } from '../notifications/notification.ts';
import { changeNotification, createNotification } from '../notifications/store.ts';
import { creationId } from '../platform/ids.ts';
import { invalid, orProblem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { loadScene } from '../scenes/catalog.ts';
import type { Running } from '../tasks/task.ts';
import { addHistory, type HistoryEntry, type Notice, type NoticeChannels, withHistory } from './notice.ts';
import { START } from './recipients.ts';
import { newRound, type Progress, type Round, startRound } from './round.ts';
import type { NoticeCall } from './sending.ts';
import { visitUnacknowledged } from './visit.ts';

const historyEntryOf = ({ id, beginsAt, by, channels }: Round): HistoryEntry => ({
  id,
  action: 'reminded',
  at: beginsAt,
  by,
  channels,
});

export async function remind(
  services: Needs<'main' | 'queues'>,
  notice: Notice,
  channels: NoticeChannels | undefined,
  { by, idempotencyKey }: NoticeCall,
): Promise<Notice> {
  const { templates } = await loadScene(services.main, notice.owner, notice.version);
  const names = channels?.flat() ?? [];
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) !== index) throw invalid(`channels: names ${name} twice`);
    if (!templates[name]) throw invalid(`channels: the notice was sent with no template for ${name}`);
  }
  const id = creationId(notice.owner, `reminder of ${notice.sk}`, idempotencyKey);
  const round = { ...newRound(notice, 'remind', id, by), channels };
  if (!withHistory(notice, historyEntryOf(round))) return notice;
  // The round comes first and records itself too, so the record never names a reminder that nothing will send.
  await startRound(services, round);
  return addHistory(services.main, notice, historyEntryOf(round));
}

/** The inbox item returns to the top, unread. Outside channels go in a notification of their own, with its own retries. */
export async function remindStep(services: Running, notice: Notice, round: Round, hops: number): Promise<Progress> {
  const { main, inbox, retention } = services;
  if (notice.status !== 'open') return { done: true };
  // A scheduled reminder still goes out if the history has no room for it.
  await orProblem(() => addHistory(main, notice, historyEntryOf(round)));
  const scene = await loadScene(main, notice.owner, notice.version);
  // The inbox cannot fail, so nothing after it in a chain would get its turn.
  const chains = chainsOf(round.channels ?? notice.channels).map((chain) =>
    chain.filter((_, index) => !chain.slice(0, index + 1).some(({ channel }) => channel === 'in_app')),
  );

  const isOwed = (notification: Notification) =>
    awaitsAck(notification) && notification.inbox !== undefined && notification.createdAt <= round.beginsAt;
  const raise = (notification: Notification) => {
    if (!notification.audit || !isOwed(notification) || (notification.audit.remindedAt ?? 0) >= round.beginsAt)
      return false;
    notification.audit.remindedAt = Date.now();
    notification.inbox = { state: 'flagged' };
    return true;
  };
  const sendOutside = async (notification: Notification) => {
    const [tenant, handle] = [tenantOf(notification), handleIn(notification)];
    const [settings, user] = await Promise.all([findSettings(main, tenant), userOf(main, notification)]);
    if (!settings || !user || user.erasing) return undefined;
    const key = notificationKey(tenant, handle, scene.code, `${notice.sk}#${round.id}`);
    const reminder: Notification = {
      ...newNotification(key, settings.tenant, user, scene, { bizId: notice.sk }, retention),
      ...{
        bulk: true,
        ref: notification.ref,
        addresses: notification.addresses,
        reminds: notice.sk,
        deliveries: planDeliveries(chains),
      },
    };
    open(reminder, { ...user, ...notification.addresses }, scene);
    return createNotification(inbox, reminder, { by: 'writer' });
  };

  const progress = await visitUnacknowledged(services, notice, { from: round.place ?? START, hops }, (notification) =>
    Promise.all([
      changeNotification(inbox, notification, raise, { by: 'writer' }),
      isOwed(notification) && chains.flat().length ? sendOutside(notification) : undefined,
    ]),
  );
  return progress.place ? progress : { done: true };
}
