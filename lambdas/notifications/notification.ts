import type { Addresses } from '../contract/addresses.ts';
import type { Attached } from '../contract/attachments.ts';
import type { ChannelRoute } from '../contract/chains.ts';
import type { DeliveryStatus, OUTCOMES, ReceiptKind, Status, StatusEvent } from '../contract/notifications.ts';
import type { Channel, Lane, OutsideChannel, Priority } from '../contract/vocabulary.ts';
import { isOutsideChannel } from '../contract/vocabulary.ts';
import { FINGERPRINT_LENGTH, fingerprint } from '../platform/ids.ts';
import type { Item, Key } from '../platform/table.ts';
import type { Due } from '../scheduler/due.ts';

/**
 * One scene for one user: at once its dedup record, its inbox item and its outbox entry. Only lifecycle.ts changes its
 * state.
 */
export interface Notification extends Item, Due {
  user?: string;
  scene: string;
  /** Of the scene. A tombstone left by an early cancel has none. */
  version?: string;
  lane: Lane;
  category: string;
  priority?: Priority;
  bizId?: string;
  dedupeKey?: string;
  createdAt: number;
  /** Written as part of a large send, so it gives way to single notifications of its lane. */
  bulk?: true;
  task?: { id: string; batch: number };
  /** From an uploaded list. They stand in for the user's own, in this notification alone. */
  addresses?: Pick<Addresses, 'email' | 'phone'>;

  /** JSON of what the inbox shows, and JSON of the template data. Either may be in the shared content `ref`. */
  view?: string;
  data?: string;
  ref?: string;
  /**
   * Set if the data had secrets, which are masked in `data` and `view`. Its own `data` is the whole JSON, and goes when
   * nothing is left to send, or at `until`.
   */
  readonly secret?: { data?: string; until: number };
  /** A tombstone keeps them, so that an erasure still finds the files. */
  attachments?: Attached[];

  /** Why it has not gone out yet. The last three are a digest's member, and the digest before and after it closes. */
  readonly hold?: 'draft' | 'scheduled' | 'gathering' | 'collecting' | 'sealed';
  readonly sendAt?: number;
  /** The slot that it waits for under the marketing throttle. */
  readonly turn?: RateLimitSlot;
  expiresAt?: number;
  readonly ended?: 'cancelled' | 'recalled' | 'expired' | 'digested';
  reason?: string;

  readonly digestId?: string;
  readonly members?: Set<string>;
  readonly memberBytes?: number;
  /** How many events a digest has lost since it closed, and since when its content has still held one of them. */
  readonly withdrawn?: number;
  readonly staleAt?: number;

  readonly inbox?: Readonly<InboxState>;
  readonly audit?: Readonly<Audit>;
  /** On the outside sends of a reminder: the id of its notice. */
  reminds?: string;
  readonly deliveries: readonly Delivery[];
  failedAt?: number;
  duplicates?: number;

  /** The tenant wants status events. */
  reported?: true;
  /** What has yet to be told to the bus or the operator. */
  reports?: Report[];
  /** For the relay, as signal.ts writes it. */
  signal?: string;
}

export interface InboxState {
  /** `flagged` is unread whatever the read marks say. */
  state: 'unread' | 'flagged' | 'read' | 'archived' | 'snoozed' | 'deleted';
  /** Its place in the feed. Left out, it is stamped as the notification is written. */
  at?: number;
  readAt?: number;
  until?: number;
}

/** On the notification of an announcement or a notice, whose id is the sort key: what goes into its sender's ledger. */
export interface Audit {
  /** The sender's tenant, or `*`. */
  owner: string;
  needAck?: true;
  /** Each is the first time, whatever has become of the item since. */
  readAt?: number;
  dismissedAt?: number;
  acknowledgedAt?: number;
  /** Set until the ledger has caught up: when the sweeper should see to that. */
  recordAt?: number;

  /** The rest is for notices alone. */
  deadline?: number;
  remindedAt?: number;
  closedAt?: number;
  /** The retention that starts once it no longer awaits acknowledgement. */
  keepFor?: number;
}

/** When to ask again under a rate limit. */
export interface RateLimitSlot {
  limit: string;
  at: number;
  /** It has no time, but waits until this tenant, or `*`, resumes marketing. */
  pausedBy?: string;
}

/** One address through one account. */
export interface TargetId {
  account: string;
  /** A short fingerprint of the address. */
  to: string;
}

export interface ProviderCall extends TargetId {
  at: number;
  provider: string;
}

/** The lease of the sender that is calling a provider. */
export interface Claim extends ProviderCall {
  id: string;
  until: number;
}

export interface Attempt extends ProviderCall {
  outcome: (typeof OUTCOMES)[number];
  code?: string;
  messageId?: string;
  receipt?: ReceiptKind;
}

export type Delivery = Readonly<StoredDelivery>;

interface StoredDelivery extends ChannelRoute {
  /** Deliveries with the same number form one fallback chain, in list order. */
  chain: number;
  status: DeliveryStatus;
  reason?: string;
  nextAt?: number;
  receiptAt?: number;
  /** The latest attempts, and how many older ones were let go. */
  attempts?: Attempt[];
  forgotten?: number;
  /** The account and address pairs of those let go that had no answer. */
  unanswered?: string[];
  /** How many attempts it had made when it was last counted as failed. */
  failedAfter?: number;
  /** Retries used. */
  round?: number;
  claim?: Claim;
  /** Account and address pairs that failed in this round, and the addresses and pairs that need no more attempts. */
  tried?: string[];
  settled?: string[];
  /** At least one address was reached. */
  reached?: true;
  /** Its failure may pass, so a retry of the chain includes it. */
  transient?: true;
  /** Limits that it has already passed, and the one that it waits for. */
  passed?: string[];
  turn?: RateLimitSlot;
  tickets?: Record<string, string>;
}

export interface Report {
  type: StatusEvent['type'];
  channel: Channel;
  reason?: string;
  at: number;
}

/** What is left of a notification whose user has been erased names no scene. */
export const isErased = ({ scene }: Notification) => scene === '';

export const hasLostSecret = ({ secret }: Notification) => secret !== undefined && secret.data === undefined;

export const inboxPartition = (tenant: string, handle: string) => `${tenant}#${handle}`;
export const tenantOf = ({ pk }: Pick<Key, 'pk'>) => pk.slice(0, -FINGERPRINT_LENGTH - 1);
export const handleIn = ({ pk }: Pick<Key, 'pk'>) => pk.slice(-FINGERPRINT_LENGTH);

export const sortKeyOf = (scene: string, key: string) => fingerprint(scene, key);

/** Tenant, user, scene and business key name one notification, whatever is replayed. */
export const notificationKey = (tenant: string, handle: string, scene: string, key: string): Key => ({
  pk: inboxPartition(tenant, handle),
  sk: sortKeyOf(scene, key),
});

export const [ANNOUNCEMENT_PREFIX, NOTICE_PREFIX] = ['ann_', 'ntc_'];
export const isAnnouncementId = (id: string) => id.length === ANNOUNCEMENT_PREFIX.length + FINGERPRINT_LENGTH;

/** An announcement has the same id in every inbox. */
export const idOf = (key: Key) => (isAnnouncementId(key.sk) ? key.sk : handleIn(key) + key.sk);
export const keyOfId = (tenant: string, id: string): Key => ({
  pk: inboxPartition(tenant, id.slice(0, FINGERPRINT_LENGTH)),
  sk: id.slice(FINGERPRINT_LENGTH),
});

export const deliveryOn = (notification: Pick<Notification, 'deliveries'>, channel: Channel) =>
  notification.deliveries.find((each) => each.channel === channel);
export const isOutside = (delivery: Delivery): delivery is Delivery & { channel: OutsideChannel } =>
  isOutsideChannel(delivery.channel);

export const awaitsAck = ({ audit }: Pick<Notification, 'audit'>): boolean =>
  Boolean(audit?.needAck && !audit.acknowledgedAt && !audit.closedAt);

/** Notifications that can come by the million at one moment. */
export const givesWay = (notification: Notification) => Boolean(notification.bulk) || notification.sendAt !== undefined;

/** A release could store a delivery as pending when one address already had the message. */
export const deliveryStatusOf = ({ status, reached }: Delivery): DeliveryStatus =>
  reached && (status === 'pending' || status === 'sending') ? 'sent' : status;

export function statusOf({ ended, hold, deliveries }: Notification): Status {
  if (ended) return ended;
  if (hold) return hold === 'draft' ? 'draft' : 'scheduled';
  const any = (...statuses: DeliveryStatus[]) => deliveries.some((each) => statuses.includes(deliveryStatusOf(each)));
  if (any('pending', 'sending')) return 'pending';
  if (any('final_failed')) return 'final_failed';
  if (any('unknown')) return 'unknown';
  return any('sent', 'delivered') ? 'sent' : 'skipped';
}
