/** Every kind of fault. docs/faults.md says what each one does. */
export const KINDS = [
  'crash before an AWS call',
  'crash after an AWS call',
  'crash before a provider call',
  'crash after a provider call',
  'kill -9',
  'throttle',
  'error before an AWS call',
  'error after an AWS call',
  'lost AWS answer',
  'slow call',
  'partial batch',
  'index entry missing',
  'index entry stale',
  'late TTL',
  'clock skew',
  'stream record dropped',
  'stream record duplicated',
  'stream record reordered',
  'message dropped',
  'message duplicated',
  'message reordered',
  'poison message',
  'provider error',
  'provider request lost',
  'send unanswered',
  'provider time-out',
] as const;

export type Kind = (typeof KINDS)[number];

/** The chance of each kind, for one call, message or record. */
export type Odds = Partial<Record<Kind, number>>;
