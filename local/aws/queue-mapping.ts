import { hash } from 'node:crypto';
import type { Cloud } from '../cloud.ts';
import { REGION } from '../resource-types.ts';
import { StartupError, unsupported } from '../startup-error.ts';
import type { Resource } from '../template.ts';
import type { LambdaFunction } from './functions.ts';
import { failedIds, type Mapping, type MappingProps } from './mapping.ts';
import { type LocalQueues, type SqsMessage, systemAttributes } from './queues.ts';

export function mapQueue(
  { iam, clock, closing }: Cloud,
  { name, props }: Resource<MappingProps>,
  fn: LambdaFunction,
  queues: LocalQueues,
  maxInstances: number,
): Mapping {
  const { BatchSize = 10, MaximumBatchingWindowInSeconds: windowSeconds = 0, ScalingConfig } = props;
  const queue = queues.byArn(props.EventSourceArn);
  iam.demand(fn.role, ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], queue.arn);
  if (props.FilterCriteria) unsupported(`filters on a queue (${name})`);
  if (queue.visibilitySeconds < fn.timeoutSeconds) {
    throw new StartupError(`The visibility timeout of ${queue.name} is shorter than the timeout of ${fn.name}.`);
  }
  if (BatchSize > 10 && !windowSeconds) throw new StartupError(`${name} needs a batching window for batches over 10.`);

  const concurrency = Math.min(ScalingConfig?.MaximumConcurrency ?? maxInstances, maxInstances);
  let running = 0;
  let woken = false;
  let timer: NodeJS.Timeout | undefined;

  const toRecord = (message: SqsMessage) => ({
    messageId: message.id,
    receiptHandle: message.id,
    body: message.body,
    md5OfBody: hash('md5', message.body),
    attributes: systemAttributes(message),
    messageAttributes: Object.fromEntries(
      Object.entries(message.attributes ?? {}).map(([key, { DataType, StringValue, BinaryValue }]) => [
        key,
        { dataType: DataType, stringValue: StringValue, binaryValue: BinaryValue },
      ]),
    ),
    eventSource: 'aws:sqs',
    eventSourceARN: queue.arn,
    awsRegion: REGION,
  });

  /** Lambda's poller moves ten messages a request. */
  function bill(action: string, messages: SqsMessage[]): void {
    for (let start = 0; start < messages.length; start += 10) queues.bill(action, messages.slice(start, start + 10));
  }

  async function deliver(messages: SqsMessage[]): Promise<void> {
    running++;
    bill('ReceiveMessage', messages);
    // The shortest chain counts, or unrelated messages that share batches would add up to a loop.
    const hops = Math.min(...messages.map((each) => each.hops ?? 0));
    const outcome = await fn.invoke({ Records: messages.map(toRecord) }, hops);
    running--;
    if (closing.aborted) return;
    const ids = messages.map(({ id }) => id);
    const failed = failedIds(props, outcome, ids);
    const done = messages.filter(({ id }) => !failed.includes(id));
    for (const { id } of done) queue.delete(id);
    bill('DeleteMessageBatch', done);
    wake();
  }

  function poll(): void {
    woken = false;
    clearTimeout(timer);
    while (running < concurrency && !closing.aborted) {
      const { count, since } = queue.waiting(BatchSize);
      const windowEnds = count ? since + windowSeconds * 1000 : Number.POSITIVE_INFINITY;
      if (count < BatchSize && windowEnds > clock.now()) {
        const next = Math.min(windowEnds, queue.nextVisibleAt() ?? windowEnds);
        if (Number.isFinite(next)) timer = setTimeout(poll, Math.max(0, next - clock.now())).unref();
        return;
      }
      const messages = queue.receive(BatchSize);
      if (messages.length) void deliver(messages);
    }
  }

  function wake(): void {
    if (!woken) setImmediate(poll);
    woken = true;
  }

  queue.listeners.add(wake);
  return { source: queue.name, wake, busy: () => running > 0 || queue.waiting(1).count > 0 };
}
