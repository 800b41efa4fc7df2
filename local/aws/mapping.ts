import type { SQSBatchResponse } from 'aws-lambda';
import type { InvocationResult } from './functions.ts';

export interface MappingProps {
  EventSourceArn: string;
  FunctionName: string;
  BatchSize?: number;
  MaximumBatchingWindowInSeconds?: number;
  ScalingConfig?: { MaximumConcurrency: number };
  FunctionResponseTypes?: string[];
  FilterCriteria?: { Filters: { Pattern: string }[] };
  BisectBatchOnFunctionError?: boolean;
  MaximumRetryAttempts?: number;
  MaximumRecordAgeInSeconds?: number;
  DestinationConfig?: { OnFailure: { Destination: string } };
}

/** An event source mapping. It sleeps until it is woken, so an idle runtime polls nothing. */
export interface Mapping {
  source: string;
  wake(): void;
  busy(): boolean;
}

/** Which of a batch's ids failed. An error fails them all, and so does a report that Lambda cannot read. */
export function failedIds(props: MappingProps, outcome: InvocationResult, ids: string[]): string[] {
  if (!outcome.ok) return ids;
  if (!props.FunctionResponseTypes?.includes('ReportBatchItemFailures')) return [];
  const failures = (outcome.value as SQSBatchResponse | null)?.batchItemFailures ?? [];
  if (!Array.isArray(failures)) return ids;
  const failed = failures.map((each) => each?.itemIdentifier);
  return failed.every((id) => ids.includes(id)) ? failed : ids;
}
