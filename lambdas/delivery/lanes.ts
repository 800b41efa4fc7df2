import { LRUCache } from 'lru-cache';
import { ALL_TENANTS, OUTSIDE_CHANNELS, type OutsideChannel } from '../contract/vocabulary.ts';
import { type Settings, STATUS_KEY } from '../directory/tenants.ts';
import type { RateLimitSlot } from '../notifications/notification.ts';
import type { Item, Table } from '../platform/table.ts';
import { epochSeconds, HOUR, MINUTE, SECOND } from '../platform/time.ts';
import { pauserOf } from '../scheduler/pauses.ts';
import { acquire } from './rate-limit.ts';

/** A transactional job that has waited this long means that its lane is behind. */
export const BEHIND_AFTER = 10 * SECOND;
const BEHIND_FOR = 30 * SECOND;
const PER_MINUTE_WHILE_BEHIND = 120;

/** Until when a tenant's transactional sends count as behind, by channel. */
type SendLag = Partial<Record<OutsideChannel, number>>;

const sendLagKey = (tenant: string) => ({ pk: `behind#${tenant}`, sk: 'sends' });
const notedAt = new LRUCache<string, number>({ max: 5000 });

/** Until when a wait since `readyAt` counts as being behind, unless this instance has only just said so. */
function newLag(subject: string, readyAt: number): number | undefined {
  const now = Date.now();
  if (now - readyAt < BEHIND_AFTER || now - (notedAt.get(subject) ?? 0) < BEHIND_AFTER) return undefined;
  notedAt.set(subject, now);
  return now + BEHIND_FOR;
}

/** Intake calls no provider. If it is late, the tables or Lambda are short, and all of marketing gives way. */
export async function noteLag(main: Table, readyAt: number): Promise<void> {
  const until = newLag('intake', readyAt);
  if (until) await main.update(STATUS_KEY, { set: { until } });
}

/**
 * A send can be late for no other reason than that some tenant's provider hangs. So only the marketing that would use
 * the same accounts gives way: this tenant's, on this channel.
 */
export async function noteSendLag(main: Table, tenant: string, channel: OutsideChannel, readyAt: number) {
  const until = newLag(`${tenant}#${channel}`, readyAt);
  if (!until) return;
  await main.update(sendLagKey(tenant), { set: { [channel]: until, ttl: epochSeconds(until + HOUR) } });
  await main.update(STATUS_KEY, { set: { sendsUntil: until } });
}

/** Costs a read only while some tenant's sends are behind. */
async function sendLagOf(main: Table, { tenant, status: { sendsUntil = 0 } }: Settings): Promise<SendLag> {
  return (sendsUntil > Date.now() && (await main.get<Item & SendLag>(sendLagKey(tenant.id)))) || {};
}

/** Whether any of this tenant's marketing is giving way to orders. For `*`, whether anyone's is. */
export async function isYielding(main: Table, settings: Settings): Promise<boolean> {
  const { until = 0, sendsUntil = 0 } = settings.status;
  if (settings.tenant.id === ALL_TENANTS) return Math.max(until, sendsUntil) > Date.now();
  const lag = await sendLagOf(main, settings);
  return Math.max(until, ...OUTSIDE_CHANNELS.map((channel) => lag[channel] ?? 0)) > Date.now();
}

async function yieldWait(main: Table, name: string, until = 0): Promise<RateLimitSlot | undefined> {
  if (until <= Date.now()) return undefined;
  const slot = await acquire(main, { name, perMinute: PER_MINUTE_WHILE_BEHIND, ahead: 0 });
  return slot && { ...slot, at: until + BEHIND_FOR * Math.random() };
}

/**
 * The rate-limit slot that one marketing message must wait for, if it may not go now. The inbox and the outside
 * channels are each held to the rate.
 */
export async function marketingWait(
  main: Table,
  settings: Settings,
  destination: 'inbox' | OutsideChannel,
  held?: RateLimitSlot,
): Promise<RateLimitSlot | undefined> {
  const pausedBy = pauserOf(settings);
  if (pausedBy) return { limit: 'paused', at: Date.now() + MINUTE, pausedBy };
  const stage = destination === 'inbox' ? 'inbox' : 'send';
  const channelUntil = destination === 'inbox' ? 0 : (await sendLagOf(main, settings))[destination];
  const yielding =
    (await yieldWait(main, `${settings.tenant.id}#behind#${destination}`, channelUntil)) ??
    (await yieldWait(main, `behind#${stage}`, settings.status.until));
  if (yielding) return yielding;
  const line = settings.tenant.id;
  const rates = [settings.tenant, settings.shared].flatMap(({ id, marketing }) =>
    marketing?.perMinute ? [{ name: `${id}#marketing#${stage}`, perMinute: marketing.perMinute, line }] : [],
  );
  // A slot held at the operator's rate means that the tenant's was passed.
  const passed = rates.findIndex(({ name }) => name === held?.limit);
  for (const rate of rates.slice(Math.max(0, passed))) {
    const slot = await acquire(main, rate);
    if (slot) return slot;
  }
  return undefined;
}
