import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { DynamoDBRecord } from 'aws-lambda';
import type { Cloud } from '../cloud.ts';
import { unsupported } from '../startup-error.ts';
import type { Resource } from '../template.ts';
import type { LambdaFunction } from './functions.ts';
import { failedIds, type Mapping, type MappingProps } from './mapping.ts';
import { compilePattern } from './pattern.ts';
import type { LocalQueues } from './queues.ts';
import type { Streams } from './streams.ts';

const RETRY_PAUSE_MS = 50;
const sequenceOf = (record?: DynamoDBRecord) => record?.dynamodb?.SequenceNumber ?? '';

/** Feeds a stream to a function in order. A failing batch blocks the shard until it is given up. */
export function mapStream(
  { iam, clock, closing }: Cloud,
  { name, props }: Resource<MappingProps>,
  fn: LambdaFunction,
  streams: Streams,
  queues: LocalQueues,
): Mapping {
  const { EventSourceArn: streamArn, BatchSize = 100, MaximumRetryAttempts = -1 } = props;
  const { MaximumRecordAgeInSeconds: age = -1 } = props;
  const maxAgeSeconds = age < 0 ? 86_400 : age;
  if (props.MaximumBatchingWindowInSeconds) unsupported(`a batching window on a stream (${name})`);
  iam.demand(fn.role, ['dynamodb:DescribeStream', 'dynamodb:GetRecords', 'dynamodb:GetShardIterator'], streamArn);
  const destination = props.DestinationConfig && queues.byArn(props.DestinationConfig.OnFailure.Destination);
  if (destination) iam.demand(fn.role, ['sqs:SendMessage'], destination.arn);

  const filters = props.FilterCriteria?.Filters.map(({ Pattern }) => compilePattern(JSON.parse(Pattern)));
  const wants = (record: DynamoDBRecord) => filters?.some((matches) => matches(record)) ?? true;
  const shard = streams.open({ name, streamArn, wants, wake });
  let draining = false;

  /** The destination gets pointers, never the records. */
  function giveUp(records: DynamoDBRecord[], condition: string, approximateInvokeCount: number): void {
    const report = {
      version: '1.0',
      timestamp: new Date(clock.now()),
      requestContext: { functionArn: fn.arn, condition, approximateInvokeCount },
      DDBStreamBatchInfo: {
        streamArn,
        startSequenceNumber: sequenceOf(records[0]),
        endSequenceNumber: sequenceOf(records.at(-1)),
        batchSize: records.length,
      },
    };
    destination?.send({ body: JSON.stringify(report) });
  }

  async function deliver(batch: DynamoDBRecord[]): Promise<void> {
    let records = batch;
    for (let attempts = 0; !closing.aborted; attempts++) {
      const oldest = clock.now() / 1000 - maxAgeSeconds;
      const stale = records.filter((each) => (each.dynamodb?.ApproximateCreationDateTime ?? 0) < oldest);
      if (stale.length) giveUp(stale, 'RecordAgeExceeded', attempts);
      records = records.filter((each) => !stale.includes(each));
      if (!records.length) return;

      const ids = records.map(sequenceOf);
      const failed = failedIds(props, await fn.invoke({ Records: records }), ids);
      if (!failed.length || closing.aborted) return;
      records = records.slice(ids.findIndex((id) => failed.includes(id)));
      if (props.BisectBatchOnFunctionError && records.length > 1) {
        const half = Math.ceil(records.length / 2);
        await deliver(records.slice(0, half));
        return deliver(records.slice(half));
      }
      if (attempts === MaximumRetryAttempts) return giveUp(records, 'RetryAttemptsExhausted', attempts + 1);
      await sleep(RETRY_PAUSE_MS * Math.min(attempts + 1, 20));
    }
  }

  async function drain(): Promise<void> {
    // The write that woke this has not been committed yet.
    await nextTurn();
    while (!closing.aborted) {
      const batch = shard.peek(BatchSize);
      if (!batch.length) break;
      await deliver(batch);
      if (!closing.aborted) shard.checkpoint(batch.at(-1));
    }
    draining = false;
  }

  function wake(): void {
    if (draining) return;
    draining = true;
    void drain();
  }

  return { source: streamArn, wake, busy: () => draining };
}
