import type { Outcome, Receipt } from './provider.ts';

const MEANINGS = {
  retry: { kind: 'retry' },
  throttled: { kind: 'retry', throttled: true },
  recipientLimit: { kind: 'retry', perRecipient: true },
  providerFault: { kind: 'provider_fault' },
  cannotCarry: { kind: 'provider_fault', perMessage: true },
  badMessage: { kind: 'bad_message' },
  deadAddress: { kind: 'dead_address' },
  noConsent: { kind: 'no_consent' },
  noMarketing: { kind: 'no_consent', scope: 'marketing' },
} as const;

/** A provider's error codes, by what they mean. */
export type ErrorCodes = { [Meaning in keyof typeof MEANINGS]?: (string | number)[] };

/** Lets through only what looks like an error code, since providers' prose can quote an address or a secret. */
export function plainCode(code: unknown): string | undefined {
  const text = typeof code === 'number' ? String(code) : code;
  return typeof text === 'string' && /^(-?\d{1,6}|[A-Za-z][\w.:]{0,63})$/.test(text) ? text : undefined;
}

/** Reads a refusal by its code or, as providers add codes without notice, by its HTTP status. */
export function refusal(codes: ErrorCodes, providerCode: unknown, status: number): Outcome {
  const known = plainCode(providerCode);
  const code = known ?? `http_${status}`;
  for (const meaning of Object.keys(codes) as (keyof ErrorCodes)[]) {
    if (codes[meaning]?.some((listed) => String(listed) === code)) return { ...MEANINGS[meaning], code };
  }
  // A gateway that gave up waiting cannot say what became of the request.
  if (status === 504) return { kind: 'unknown', code };
  if (status === 429) return { ...MEANINGS.throttled, code };
  if (status >= 500 || status === 408) return { kind: 'retry', code };
  if (status < 300 && !known) return { kind: 'unknown', code: 'unreadable_answer' };
  if (status < 300 || status === 400) return cannotCarry(code);
  return { kind: 'provider_fault', code };
}

/** Reads the code of a message that was accepted and then not delivered. */
export function failedReceipt(codes: ErrorCodes, providerCode: unknown): Receipt {
  const outcome = refusal(codes, providerCode, 400);
  const code = plainCode(providerCode);
  if (outcome.kind !== 'dead_address' && outcome.kind !== 'no_consent') return { kind: 'failed', code };
  return { kind: outcome.kind, code, scope: outcome.scope };
}

/** The channel's next provider may manage this message, and this one may manage the next message. */
export function cannotCarry(code: string): Outcome {
  return { ...MEANINGS.cannotCarry, code };
}

/** For a call that comes before the send, such as for a token: no message has left, and none is to blame. */
export function beforeSending(outcome: Outcome): Outcome {
  if (outcome.kind === 'sent' || outcome.kind === 'retry') return outcome;
  return { kind: outcome.kind === 'unknown' ? 'retry' : 'provider_fault', code: outcome.code };
}
