import { SIGNAL_ATTRIBUTE } from '../../../lambdas/contract/indexes.ts';
import type { QueueTap } from '../../../local/aws/queues.ts';
import type { StreamTap } from '../../../local/aws/streams.ts';
import type { Odds } from '../kinds.ts';
import type { Fate } from './fate.ts';
import { itemName, jobIn, messageName, shortName } from './subjects.ts';

/** Until an event is stored its message is the only copy, and SQS does not lose one that it has taken. */
const EVENT: Odds = { 'message duplicated': 0.25, 'message reordered': 0.12 };
const JOB: Odds = { ...EVENT, 'message dropped': 0.12 };
const RECORD: Odds = {
  'stream record dropped': 0.15,
  'stream record duplicated': 0.2,
  'stream record reordered': 0.15,
};

const LATEST_SECONDS = 400;

export const isDeadLetterQueue = (name: string) => /dead/i.test(name);

export const disturbMessages =
  (fate: Fate): QueueTap =>
  (queue, body, delay) => {
    if (isDeadLetterQueue(queue)) return [delay];
    const fault = fate.strike(`${shortName(queue)} carries ${messageName(body)}`, jobIn(body) ? JOB : EVENT);
    if (!fault) return [delay];
    if (fault.kind === 'message dropped') return [];
    const degree = fate.degree(fault);
    const late = delay + Math.ceil(degree * LATEST_SECONDS);
    // Half of the copies race their originals, and half come long after.
    return fault.kind === 'message reordered' ? [late] : [delay, degree < 0.5 ? delay : late];
  };

export function disturbStream(fate: Fate): StreamTap {
  const overtaken = [];
  return (record) => {
    if (!record.dynamodb.NewImage?.[SIGNAL_ATTRIBUTE]) return [record];
    const { kind } = fate.strike(`stream carries ${itemName(record.dynamodb.Keys)}`, RECORD) ?? {};
    if (kind === 'stream record dropped') return [];
    if (kind === 'stream record duplicated') return [record, record];
    if (kind !== 'stream record reordered') return [record, ...overtaken.splice(0).reverse()];
    overtaken.push(record);
    return [];
  };
}
