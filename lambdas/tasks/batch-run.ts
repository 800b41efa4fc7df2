import pMap from 'p-map';
import type { Settings } from '../directory/tenants.ts';
import { isActive, tellingAttempt } from '../notifications/delivery-state/state.ts';
import { type Notification, type RateLimitSlot, statusOf } from '../notifications/notification.ts';
import { bulkWrites } from '../platform/bulk-writes.ts';
import { Problem } from '../platform/problem.ts';
import type { Scene } from '../scenes/catalog.ts';
import { type Batch, failed, type RecipientResult, skipped, UNANSWERED } from './batch.ts';
import type { TaskContext, TaskHooks } from './hooks.ts';
import type { TaskRecipient } from './task.ts';

export interface BatchEntry {
  recipient: TaskRecipient;
  result: RecipientResult;
  /** The recipient's notification, if this run has seen it, and the result that it stands for. */
  notification?: Notification;
  next?: RecipientResult;
}

/** One run of a batch. */
export interface BatchRun extends TaskContext {
  hooks: TaskHooks;
  settings: Settings;
  scene: Scene;
  batch: Batch;
  dense?: boolean;
  entries: BatchEntry[];
  created: Notification[];

  faults: unknown[];
  /** The marketing throttle stopped it until then. */
  slot?: RateLimitSlot;
  /** Its templates were too slow for all of its recipients, so the next run goes on at once. */
  cutShort?: boolean;
}

const AT_ONCE = 8;

/**
 * A recipient's own problem fails that recipient, and a fault leaves it for the batch's retry. Neither stops another.
 */
export async function forEachEntry<T extends { entry: BatchEntry }>(
  run: BatchRun,
  items: T[],
  work: (item: T) => unknown,
) {
  const attempt = async (item: T) => {
    try {
      // An instance that timed out is frozen, not ended, and may go on with this in a later invocation.
      if (Date.now() > (run.batch.leasedUntil ?? 0)) throw new Error('The lease of the batch has run out');
      await work(item);
    } catch (error) {
      if (error instanceof Problem) item.entry.next = failed(error.code, error.message);
      else run.faults.push(error);
    }
  };
  const all = () => pMap(items, attempt, { concurrency: AT_ONCE });
  await (items.length <= AT_ONCE ? all() : bulkWrites(all));
}

export function resultOf(notification: Notification): RecipientResult {
  // A push that one device has is sent, but the task must still be able to stop the others.
  const status = notification.deliveries.some(isActive) && !notification.ended ? 'pending' : statusOf(notification);
  const withStatus = (wanted: string) => notification.deliveries.find((delivery) => delivery.status === wanted);
  switch (status) {
    case 'sent':
    case 'digested':
      return { state: 'succeeded' };
    case 'final_failed': {
      const { channel, reason, attempts } = withStatus(status) ?? {};
      const code = tellingAttempt({ attempts })?.code;
      return failed('delivery_failed', [channel, reason, code].filter(Boolean).join(': '));
    }
    case 'unknown':
      return failed(UNANSWERED, `${withStatus(status)?.channel}: the provider gave no answer, and may have sent it`);
    case 'skipped':
      return skipped(withStatus('cancelled')?.status ?? notification.deliveries[0]?.reason ?? status);
    case 'cancelled':
    case 'recalled':
    case 'expired':
      return skipped(status);
    default:
      return { state: 'sending' };
  }
}
