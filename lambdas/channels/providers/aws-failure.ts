import { networkFailure } from './network.ts';
import { type ErrorCodes, refusal } from './outcomes.ts';
import type { Outcome } from './provider.ts';

/** Reads what an AWS SDK client threw. */
export function awsFailure(codes: ErrorCodes, error: unknown): Outcome {
  const { name, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
  if (name === 'CredentialsProviderError') return { kind: 'provider_fault', code: name };
  const status = $metadata?.httpStatusCode;
  if (!status) return networkFailure(error);
  // The SDK names an error in these ways when it could not read the answer.
  const unread = status < 300 || ['Error', 'SyntaxError', 'Unknown', 'UnknownError'].includes(name);
  return refusal(codes, unread ? undefined : name, status);
}
