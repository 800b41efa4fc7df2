import * as z from 'zod';
import { type QueueName, sendQueue } from '../contract/functions.ts';
import type { Cleared, DeadLetter } from '../contract/operations.ts';
import { type Lane, OUTSIDE_CHANNELS } from '../contract/vocabulary.ts';
import { idOf, tenantOf } from '../notifications/notification.ts';
import { log } from '../platform/log.ts';
import { type ReceivedMessage, walkQueue } from '../platform/queue-inspection.ts';
import type { Queues } from '../platform/queues.ts';
import { iso } from '../platform/time.ts';

const SHOWN_CHARACTERS = 4096;

/** The little that is needed of each thing that can land in a dead-letter queue. */
const Body = z.union([
  z.object({
    job: z.string(),
    event: z.string().optional(),
    row: z.object({ pk: z.string(), sk: z.string() }).optional(),
    channel: z.enum(OUTSIDE_CHANNELS).optional(),
  }),
  z.object({ source: z.string(), detail: z.object({ tenant: z.string().optional().catch(undefined) }).catch({}) }),
  z.object({ DDBStreamBatchInfo: z.object({}) }),
]);

/** What a message is about, and where it runs. A worker takes any event, and passes it on to its scene's lane. */
function readMessage(
  text: string,
): Pick<DeadLetter, 'kind' | 'tenant' | 'notification'> & { queueIn?(lane: Lane): QueueName } {
  const work = (lane: Lane) => `${lane}-work` as const;
  let body: z.output<typeof Body>;
  try {
    body = Body.parse(JSON.parse(text));
  } catch {
    return { kind: 'unreadable' };
  }
  if ('DDBStreamBatchInfo' in body) return { kind: 'stream' };
  if ('source' in body) {
    return { kind: body.source === 'aws.ses' ? 'receipt' : 'event', tenant: body.detail.tenant, queueIn: work };
  }
  const { job, event, row, channel } = body;
  if (event) return { kind: 'event', tenant: readMessage(event).tenant, queueIn: work };
  return {
    kind: 'job',
    tenant: row && tenantOf(row),
    notification: row && idOf(row),
    queueIn: job === 'send' && channel ? (lane) => sendQueue(lane, channel) : work,
  };
}

export async function inspectDeadLetters(queues: Queues, lane: Lane, limit: number): Promise<DeadLetter[]> {
  const items: DeadLetter[] = [];
  await walkQueue(
    queues.urlOf(`${lane}-dead`),
    () => limit - items.length,
    async (letters) => {
      for (const { id, body, sentAt, errorCode } of letters) {
        const { queueIn: _, ...about } = readMessage(body);
        items.push({ id, ...about, sentAt: iso(sentAt), error: errorCode, body: body.slice(0, SHOWN_CHARACTERS) });
      }
      return [];
    },
  );
  return items;
}

/**
 * Takes messages out of a lane's dead-letter queue: those with these ids, or all. A redriven message is sent
 * before it is deleted, so a crash can only repeat it. SQS's own redrive is missing in China, and cannot move
 * what EventBridge or the stream put there.
 */
export async function clearDeadLetters(
  queues: Queues,
  lane: Lane,
  how: 'redrive' | 'discard',
  ids?: string[],
): Promise<Cleared> {
  const wanted = ids && new Set(ids);
  const counts = { redriven: 0, discarded: 0 };
  const take = async (letters: ReceivedMessage[]) => {
    const chosen = letters
      .filter(({ id }) => wanted?.delete(id) ?? true)
      .map((each) => ({ ...each, ...readMessage(each.body) }));
    const messages = chosen.flatMap(({ body, group, queueIn }) =>
      how === 'redrive' && queueIn ? [{ queue: queueIn(lane), job: body, group: group ?? 'redriven' }] : [],
    );
    await queues.send(messages);
    // What cannot be read cannot run either, and stays until someone has looked at it.
    const gone = chosen.filter(({ kind }) => how === 'discard' || kind !== 'unreadable');
    for (const { id, notification } of gone) log(`dead_letter_${how}`, { lane, messageId: id, id: notification });
    counts.redriven += messages.length;
    counts.discarded += gone.length - messages.length;
    return gone;
  };
  const ended = await walkQueue(queues.urlOf(`${lane}-dead`), () => (wanted?.size === 0 ? 0 : Infinity), take);
  return { ...counts, more: !ended && wanted?.size !== 0 };
}
