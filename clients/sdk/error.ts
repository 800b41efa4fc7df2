/** A call that Belfry refused, or that got no answer in any of its attempts. */
export class BelfryError extends Error {
  override readonly name = 'BelfryError';
  /** The API's stable code, or else `unreachable` or `unexpected_answer`. */
  readonly code: string;
  /** Absent if there was no answer. */
  readonly status?: number;
  /** If the outcome is in doubt, repeat the call with this key and nothing is doubled. */
  readonly idempotencyKey?: string;

  constructor(message: string, facts: { code: string; status?: number; idempotencyKey?: string; cause?: unknown }) {
    super(message, facts);
    this.code = facts.code;
    this.status = facts.status;
    this.idempotencyKey = facts.idempotencyKey;
  }
}
