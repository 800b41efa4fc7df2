import { adapterOf } from '../channels/adapters.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { findReadTime } from '../inbox/marks.ts';
import type { Block, SkipReason } from '../notifications/delivery-state/events.ts';
import { attemptCount } from '../notifications/delivery-state/state.ts';
import {
  awaitsAck,
  type Delivery,
  givesWay,
  hasLostSecret,
  type Notification,
  tenantOf,
} from '../notifications/notification.ts';
import { taskStateOf } from '../notifications/task-state.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { HOUR, hasExpired } from '../platform/time.ts';
import type { Scene } from '../scenes/catalog.ts';
import { pauserOf } from '../scheduler/pauses.ts';
import { withUsableCopies } from './copies.ts';
import { readingOf, roomIn, takeDailyPermit, withFreshQuota } from './daily-quota.ts';
import { quietUntil, whyIneligible } from './eligibility.ts';
import { marketingWait } from './lanes.ts';
import { type PreparedMessage, prepareMessage } from './prepare-message.ts';
import { ratesOf } from './quotas.ts';
import { acquire, charge } from './rate-limit.ts';
import { type Target, targetsFor } from './targets.ts';
import { overUserLimit } from './user-limit.ts';

export interface Sending {
  settings: Settings;
  scene: Scene;
  user: User | undefined;
  notification: Notification;
  delivery: Delivery & { channel: OutsideChannel };
}

export interface ReadyToSend {
  targets: Target[];
  message: PreparedMessage;
  /** How many people get a copy of it. */
  copies: number;
  passed: string[];
}

/** The part of a provider account's rate that other traffic must leave to single transactional messages. */
export const RESERVED = 0.2;

const skip = (reason: SkipReason): Block => ({ kind: 'skip', reason });

/** A long wait ends when the notification expires, so that it does not show as pending after that. */
const byExpiry = ({ expiresAt = Infinity }: Notification, until: number) => Math.min(expiresAt, until);

/** Everything that is checked before a delivery is sent, from the free checks to those that use up an allowance. */
export async function runPreSendChecks(
  services: Needs<'main' | 'inbox' | 'masterKey' | 'apiUrl' | 'channels'>,
  sending: Sending,
): Promise<Block | ReadyToSend> {
  const { main, inbox } = services;
  const { settings, scene, notification, delivery } = sending;
  const user = sending.user && { ...sending.user, ...notification.addresses };
  const { tenant } = settings;
  if (hasExpired(notification)) return skip('expired');
  if (hasLostSecret(notification)) return skip('secret_gone');
  if (
    notification.reminds &&
    !awaitsAck((await inbox.get<Notification>({ pk: notification.pk, sk: notification.reminds })) ?? {})
  )
    return skip('not_pending');
  const taskState = await taskStateOf(main, notification);
  // Resuming the task wakes it sooner.
  if (taskState === 'paused') return { kind: 'task_paused', until: Date.now() + HOUR };
  if (taskState) return skip(taskState);
  if (!services.channels.includes(delivery.channel)) return skip('channel_off');
  const ineligible = whyIneligible(user, scene, delivery);
  if (ineligible || !user) return skip(ineligible ?? 'user_inactive');
  if (delivery.ifUnread && (notification.inbox?.state === 'deleted' || (await findReadTime(inbox, notification))))
    return { kind: 'already_read' };
  const quiet = await quietUntil(tenant, user, scene);
  if (quiet) return { kind: 'wait', reason: 'quiet_hours', until: quiet };

  const targets = await targetsFor(main, settings, user, delivery.channel, notification.lane);
  if (typeof targets === 'string') return skip(targets);
  const message = await orProblem(() =>
    prepareMessage(services, { settings, user, scene, notification }, delivery.channel),
  );
  // An error's text can quote the data, and is stored.
  if (message instanceof Problem) return { kind: 'fail', reason: notification.secret ? message.code : message.message };
  const [first] = targets as [Target];
  const { address, account } = first;
  const { consent } = await adapterOf(delivery.channel);
  if (await consent?.isRefused(main, { user, address, owner: account.owner, content: message.content }))
    return skip('no_consent');

  const passed = [...(delivery.passed ?? [])];
  if (notification.lane === 'marketing' && (pauserOf(settings) || !passed.includes('lane'))) {
    const slot = await marketingWait(main, settings, delivery.channel, delivery.turn);
    if (slot) return { kind: 'wait', reason: 'marketing_throttle', until: slot.at, slot };
    passed.push('lane');
  }
  if (!passed.includes('user') && !attemptCount(delivery)) {
    const slot = await overUserLimit(main, sending);
    if (slot && notification.lane === 'marketing') return skip('user_limit');
    if (slot) return { kind: 'wait', reason: 'user_limit', until: byExpiry(notification, slot.at), slot };
    passed.push('user');
  }
  return { targets, passed, ...(await withUsableCopies(main, tenant.id, first, message)) };
}

/**
 * Takes a permit from each rate and quota that the account is held to, or says how long to wait. It calls `onWait` if
 * it waits for a permit itself.
 */
export async function providerWait(
  main: Table,
  { settings: known, notification }: Sending,
  { account }: Target,
  onWait: () => void,
  copies: number,
): Promise<Extract<Block, { kind: 'wait' }> | undefined> {
  const { lane } = notification;
  const settings = await withFreshQuota(main, known, account.provider, lane);
  // No provider says when its day will have room again.
  const forDay = () => ({
    kind: 'wait' as const,
    reason: 'daily_quota' as const,
    until: byExpiry(notification, Date.now() + (HOUR * (1 + Math.random())) / 2),
  });
  if (roomIn(readingOf(settings, account.provider), lane) <= 0) return forDay();

  const share = lane === 'transactional' && !givesWay(notification) ? 1 : 1 - RESERVED;
  const rates = ratesOf(settings, account).map((rate) => ({
    ...rate,
    spread: true,
    share,
    line: tenantOf(notification),
  }));
  for (const rate of rates) {
    const slot = await acquire(main, { ...rate, onWait });
    if (slot) return { kind: 'wait', reason: 'provider_limit', until: slot.at };
  }
  // Last, so that one who must wait for the rate takes nothing from the day.
  if (!(await takeDailyPermit(main, settings, account.provider, lane))) return forDay();
  if (!copies || !account.provider.countsCopies) return undefined;
  for (const rate of rates) await charge(main, rate, copies);
  for (let left = copies; left; left--) await takeDailyPermit(main, settings, account.provider, lane);
  return undefined;
}
