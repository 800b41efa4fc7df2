import middy from '@middy/core';
import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { flushCounters } from '../notifications/counters.ts';
import { idOf } from '../notifications/notification.ts';
import { logError } from '../platform/log.ts';
import { flushMetrics } from '../platform/metrics.ts';

/** Logs a failure, or a time-out about to happen, and keeps the error's own text out of Lambda's log. */
export const lambda = <Event, Result>(run: (event: Event, context: Context) => Promise<Result>) =>
  middy<Event, Result>()
    .onError((request) => {
      logError('invocation_failed', request.error);
      request.error = new Error(`The invocation failed with ${(request.error as Error | undefined)?.name}`);
    })
    .handler((event, context) => run(event, context).finally(flush));

/** Lambda freezes whatever is unfinished when a handler returns. */
async function flush(): Promise<void> {
  flushMetrics();
  // A function that has no table, and so nothing to count, never loads its client.
  await flushCounters(async () => (await import('../platform/table.ts')).openTable(process.env.MAIN_TABLE ?? ''));
}

/** The notification that a job is for, if it is for one. */
function subjectOf({ body }: SQSRecord): string | undefined {
  try {
    return idOf(JSON.parse(body).row);
  } catch {
    return undefined;
  }
}

/** Runs a batch's messages side by side, and gives only those that failed back to the queue. */
export const forEachMessage = (run: (record: SQSRecord, context: Context) => Promise<unknown>) =>
  lambda(async ({ Records }: SQSEvent, context): Promise<SQSBatchResponse> => {
    const failures = Records.map(async (record) => {
      try {
        await run(record, context);
        return [];
      } catch (error) {
        logError('message_failed', error, { messageId: record.messageId, id: subjectOf(record) });
        return [{ itemIdentifier: record.messageId }];
      }
    });
    return { batchItemFailures: (await Promise.all(failures)).flat() };
  });
