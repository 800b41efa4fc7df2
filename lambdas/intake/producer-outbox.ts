import { inBatches } from '../contract/batches.ts';
import { MAX_EVENT_BYTES, OUTBOX_PARTITIONS, type OutboxItem } from '../contract/bus.ts';
import { slug } from '../contract/fields.ts';
import { log } from '../platform/log.ts';
import { putEvents } from '../platform/publishers.ts';
import { sendText } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import { settleAll } from '../platform/settle-all.ts';
import { MINUTE } from '../platform/time.ts';

type Forwarding = Needs<'outbox' | 'outboxBus' | 'outboxSource' | 'outboxDeadLetters'>;

/** EventBridge refuses a whole call for some faults of one entry, so a hand-made item is checked first. */
const isWellFormed = ({ scene, detail }: OutboxItem) =>
  slug.safeParse(scene).success && typeof detail === 'string' && Buffer.byteLength(detail) <= MAX_EVENT_BYTES;

/**
 * Puts a producer's items on the bus. An item is deleted only once it is there or among the dead letters, and
 * carries its own dedupe key, so a crash at any point costs at most a repeat that Belfry drops.
 */
export async function forward(services: Forwarding, items: OutboxItem[]): Promise<void> {
  const { outbox, outboxBus: EventBusName, outboxSource: Source } = services;
  async function bury(item: OutboxItem, error: string): Promise<void> {
    await sendText(services.outboxDeadLetters, JSON.stringify({ error, item }));
    await outbox.delete(item);
    log('outbox_item_refused', { code: error });
  }

  async function send(batch: OutboxItem[]): Promise<void> {
    const results = await putEvents(
      batch.map(({ scene, detail }) => ({ EventBusName, Source, DetailType: scene, Detail: detail })),
    );
    await settleAll(batch, (item, index) => {
      const { EventId, ErrorCode = 'InternalFailure' } = results[index] ?? {};
      if (EventId) return outbox.delete(item);
      if (ErrorCode === 'MalformedDetail' || ErrorCode === 'InvalidArgument') return bury(item, ErrorCode);
      // No fault of the item, so it stays for the next try.
      throw Object.assign(new Error('EventBridge failed an entry'), { code: ErrorCode });
    });
  }

  const { true: good = [], false: bad = [] } = Object.groupBy(items, (item) => `${isWellFormed(item)}`);
  await settleAll([...inBatches(good, ({ detail }) => detail), ...bad], (work) =>
    Array.isArray(work) ? send(work) : bury(work, 'MalformedItem'),
  );
}

/** Forwards what the stream has left for a minute. The table holds nothing else, so this is mostly empty queries. */
export function sweepOutbox(services: Forwarding, hasTime: () => boolean): Promise<void> {
  const to = new Date(Date.now() - MINUTE).toISOString();
  return settleAll(OUTBOX_PARTITIONS, async (partition) => {
    for await (const items of services.outbox.pages<OutboxItem>({ partition, to, limit: 100 })) {
      await forward(services, items);
      if (!hasTime()) return;
    }
  });
}
