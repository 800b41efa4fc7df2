// What can happen to a delivery.

import type { ReceiptKind } from '../../contract/notifications.ts';
import type { Channel } from '../../contract/vocabulary.ts';
import type { Attempt, Claim, ProviderCall, RateLimitSlot, TargetId } from '../notification.ts';

export type SkipReason =
  | 'opted_out'
  | 'not_opted_in'
  | 'user_inactive'
  | 'no_address'
  | 'channel_off'
  | 'no_provider'
  | 'suppressed'
  | 'no_consent'
  | 'user_limit'
  | 'expired'
  | 'secret_gone'
  | 'cancelled'
  | 'recalled'
  | 'not_pending';

export type WaitReason =
  | 'quiet_hours'
  | 'user_limit'
  | 'provider_limit'
  | 'daily_quota'
  | 'marketing_throttle'
  | 'failover'
  | 'digest_changed'
  | 'large_attachments';

/** The channels that a user must not, or cannot, be sent to. */
export type Ineligible = Partial<Record<Channel, SkipReason>>;

/** What keeps a delivery from being sent now. */
export type Block =
  /** `passed` names the limits that need not be asked again. */
  | { kind: 'wait'; reason: WaitReason; until: number; slot?: RateLimitSlot; passed?: string[] }
  | { kind: 'task_paused'; until: number }
  | { kind: 'skip'; reason: SkipReason }
  | { kind: 'already_read' }
  /** The message cannot be rendered. */
  | { kind: 'fail'; reason: string }
  /** Every account and address has had its attempt in this round. */
  | { kind: 'exhausted' };

/** What a provider's outcome says about the delivery. */
export interface AttemptResult {
  kind: Attempt['outcome'];
  code?: string;
  messageId?: string;
  /** The account cannot carry this message, so asking it again is no use. */
  perMessage?: boolean;
  /** The provider's own word on when to come back. */
  afterMs?: number;
}

export type DeliveryEvent =
  /** Its chain begins, the time for a receipt has run out, or its task has been resumed. */
  | { type: 'started'; ineligible?: Ineligible }
  /** A sender is about to call a provider. */
  | { type: 'claimed'; claim: Claim; ticket?: string }
  /** The round ends once none of `targets` is left. Without them, as after a crash, it stays open. */
  | { type: 'attempted'; call: ProviderCall; result: AttemptResult; targets?: TargetId[] }
  | { type: 'blocked'; block: Block }
  | { type: 'receipt'; attempt: number; kind: ReceiptKind; code?: string; messageId?: string }
  /** Stops whatever in its chain has not reached a provider. */
  | { type: 'cancelled' }
  /** Someone asks for a chain that has failed for good to start again, with all its retries. */
  | { type: 'retried' };

export type EventOf<T extends DeliveryEvent['type']> = Extract<DeliveryEvent, { type: T }>;

/** All that an event's effect depends on besides the notification. */
export interface EventContext {
  now: number;
  /** From 0 to 1. It spreads retries. */
  jitter: number;
  /** The scene's own number of retries. */
  retries?: number;
}
