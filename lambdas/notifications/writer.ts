// The one way to write a notification. Whatever follows from a write is dispatched without the caller's help.
import pMap from 'p-map';
import type { Tables } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { HORIZON, isDue } from '../scheduler/due.ts';
import type { Dispatching } from './dispatch.ts';
import { dispatch } from './dispatch.ts';
import type { Transition } from './lifecycle.ts';
import { transition } from './lifecycle.ts';
import type { Notification } from './notification.ts';
import type { Signal } from './signal.ts';
import { stepsOf } from './steps.ts';
import type { Written } from './store.ts';
import { insert, update } from './store.ts';

/** A transition, or a function that chooses one from the notification as it now is. */
export type Decision = Transition | ((current: Notification) => Transition | undefined | false);

export interface Writer {
  /** Gives undefined if the key is taken. */
  create(notification: Notification): Promise<Notification | undefined>;
  /**
   * Gives undefined if nothing changed. The decision is taken again if another writer came between. Passing the
   * notification itself saves a read. With `defer`, new steps are left to the sweeper.
   */
  change(
    target: Key | Notification,
    decision: Decision,
    options?: { defer?: boolean },
  ): Promise<Notification | undefined>;
}

export interface DirectWriter extends Writer {
  /** Dispatches a stored notification again, since the run that wrote it may have ended too early. */
  redispatch(notification: Notification, alert: boolean): void;
}

type Writing = Dispatching & Tables;

function writerOf(tables: Tables, onWrite?: (written: Written) => void): Writer {
  const viaStream = !onWrite;
  const follow = (written: Written | undefined) => {
    if (written) onWrite?.(written);
    return written?.notification;
  };
  return {
    create: async (notification) => follow(await insert(tables, notification, { steps: 'new', viaStream })),
    async change(target, decision, { defer } = {}) {
      const next = (current: Notification) => {
        const chosen = typeof decision === 'function' ? decision(current) : decision;
        return chosen ? transition(current, chosen) : undefined;
      };
      return follow(await update(tables, target, next, { steps: defer ? 'none' : 'new', viaStream }));
    },
  };
}

/** Each write carries its signal, and the relay dispatches it from the stream. */
export const streamWriter = (tables: Tables): Writer => writerOf(tables);

/**
 * Keeps the writes of `work` off the stream, and dispatches them together when it ends, even if it throws.
 * `hops` counts the queues that this chain of messages has passed.
 */
export async function withWriter<T>(
  services: Writing,
  work: (writer: DirectWriter) => Promise<T>,
  hops = 0,
): Promise<T> {
  const writes: Written[] = [];
  const writer: DirectWriter = {
    ...writerOf(services, (written) => writes.push(written)),
    redispatch(notification, alert) {
      const steps = stepsOf(notification).filter(({ at }) => at <= Date.now() + HORIZON);
      const signal: Signal = {
        alert: alert && notification.inbox ? 'changed' : undefined,
        steps: steps.map(({ name }) => name),
      };
      writes.push({ notification, signal });
    },
  };
  try {
    return await work(writer);
  } finally {
    await dispatch(services, writes, hops);
  }
}

/** For the sweeper: queues every step of those that are due by `horizon`, and moves their due time on. */
export async function queueDue(services: Writing, notifications: Notification[], horizon: number): Promise<void> {
  const ifDue = (current: Notification) => (isDue(current, horizon) ? current : undefined);
  const writes = await pMap(notifications, (each) => update(services, each, ifDue, { steps: 'all' }), {
    concurrency: 4,
  });
  await dispatch(
    services,
    writes.filter((written) => written !== undefined),
  );
}
