import { BEHIND_KEY, type Settings } from '../directory/tenants.ts';
import type { RateLimitSlot } from '../notifications/notification.ts';
import type { Table } from '../platform/table.ts';
import { MINUTE, SECOND } from '../platform/time.ts';
import { pauserOf } from '../scheduler/pauses.ts';
import { acquire } from './rate-limit.ts';

/** A transactional job that has waited this long means that its lane is behind. */
export const BEHIND_AFTER = 10 * SECOND;
const BEHIND_FOR = 30 * SECOND;
const PER_MINUTE_WHILE_BEHIND = 120;

let notedAt = 0;

export async function noteLag(main: Table, readyAt: number): Promise<void> {
  const now = Date.now();
  if (now - readyAt < BEHIND_AFTER || now - notedAt < BEHIND_AFTER) return;
  notedAt = now;
  await main.put({ ...BEHIND_KEY, until: now + BEHIND_FOR });
}

/**
 * The rate-limit slot that one marketing message must wait for, if it may not go now. The inbox and the outside
 * channels are each held to the rate.
 */
export async function marketingWait(
  main: Table,
  settings: Settings,
  stage: 'inbox' | 'send',
  held?: RateLimitSlot,
): Promise<RateLimitSlot | undefined> {
  const now = Date.now();
  const pausedBy = pauserOf(settings);
  if (pausedBy) return { limit: 'paused', at: now + MINUTE, pausedBy };
  if (settings.behindUntil > now) {
    const slot = await acquire(main, { name: `behind#${stage}`, perMinute: PER_MINUTE_WHILE_BEHIND, ahead: 0 });
    if (slot) return { ...slot, at: settings.behindUntil + BEHIND_FOR * Math.random() };
  }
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
