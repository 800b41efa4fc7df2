// Names calls and messages by what they are about, leaving out what differs between two runs of one seed.
import type { OutboundCall } from '../../../local/aws/front.ts';
import { LABEL, RECIPIENT } from '../workload/cast.ts';

/** A logical id ends in a hash of its path. */
export const shortName = (logicalId: string) => logicalId.replace(/^Belfry|(Function|Queue)?[0-9A-F]{8}$/g, '');

const timeless = (text: string) => text.replace(/\d{13}/g, 'time');

/** A poison job can make a function ask for an item with no key. */
export const itemName = ({ pk, sk }) => timeless(`${pk?.S} ${sk?.S}`);

export const namesIn = (text: string) => [text.match(LABEL)?.[0], text.match(RECIPIENT)?.[0]].join(' ').trim();

/** A message that only points at stored state. Anything else is an event, or poison. */
export function jobIn(body: string) {
  const job = body.startsWith('{"job":') && body.endsWith('}') ? JSON.parse(body) : undefined;
  return job?.job === 'event' ? undefined : job;
}

export function messageName(body: string): string {
  const job = jobIn(body);
  if (!job) return `event ${namesIn(body)}`;
  const { pk, sk } = job.row ?? job.item ?? job.rows?.[0] ?? {};
  return [job.job, pk, sk, job.channel].filter(Boolean).join(' ');
}

export const isSend = ({ service, action, input }: OutboundCall) =>
  service === 'provider' || action === 'SendEmail' || (service === 'sns' && !input.TopicArn);

export const isRead = ({ action }: OutboundCall) => /^(BatchGet|Get|Query)/.test(action);

/** One name for each thing that a call touches, since the makeup of a batch depends on timing. */
export function partsOf({ service, input }: OutboundCall): string[] {
  if (service === 'sqs') return input.Entries?.map(({ MessageBody }) => messageName(MessageBody)) ?? [''];
  if (service === 'events') return input.Entries.map(({ Detail, DetailType }) => DetailType + JSON.parse(Detail).id);
  if (service === 's3') return [input.key];
  if (service !== 'dynamodb') return [namesIn(JSON.stringify(input ?? ''))];
  if (input.RequestItems) return Object.values(input.RequestItems).flatMap(({ Keys }) => Keys.map(itemName));
  if (input.Key ?? input.Item) return [itemName(input.Key ?? input.Item)];
  return [`${input.IndexName ?? 'table'} ${Object.values(input.ExpressionAttributeValues)[0].S}`];
}

export function subjectsOf(call: OutboundCall): string[] {
  const verb = isRead(call) ? 'reads' : `${call.service} ${call.action}`;
  return partsOf(call).map((part) => `${shortName(call.function)} ${verb} ${part}`);
}
