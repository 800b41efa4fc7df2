import type { DeliveryStatus, OUTCOMES, ReceiptKind, Status, StatusEvent } from '../contract/notifications.ts';
import type { ChannelRoute } from '../contract/scenes.ts';
import type { Channel, Lane, OutsideChannel, Priority } from '../contract/vocabulary.ts';
import { FINGERPRINT_LENGTH, fingerprint } from '../platform/ids.ts';
import type { Item, Key } from '../platform/table.ts';
import type { Due } from '../scheduler/due.ts';

/** One notification: at once its dedup record, its inbox item and its outbox entry. */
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
  addresses?: { email?: string; phone?: string };

  /** JSON of what the inbox shows, and JSON of the template data. Either may be in the shared content `ref`. */
  view?: string;
  data?: string;
  ref?: string;

  /** Why it has not gone out yet. The last three are a digest's member, and the digest before and after it closes. */
  hold?: 'draft' | 'scheduled' | 'gathering' | 'collecting' | 'sealed';
  sendAt?: number;
  turn?: RateLimitSlot;
  expiresAt?: number;
  ended?: 'cancelled' | 'recalled' | 'expired' | 'digested';
  reason?: string;

  digestId?: string;
  members?: Set<string>;
  memberBytes?: number;

  inbox?: InboxState;
  audit?: Audit;
  /** On the outside sends of a reminder: the id of its notice. */
  reminds?: string;
  deliveries: Delivery[];
  failedAt?: number;
  duplicates?: number;

  /** The tenant wants status events. */
  reported?: true;
  /** What has yet to be told to the bus or the operator. */
  reports?: Report[];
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
interface Audit {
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

export interface Attempt {
  at: number;
  account: string;
  provider: string;
  /** A short fingerprint of the address. */
  to: string;
  outcome: (typeof OUTCOMES)[number];
  code?: string;
  messageId?: string;
  receipt?: ReceiptKind;
}

export interface Delivery extends ChannelRoute {
  /** Deliveries with the same number form one fallback chain, in list order. */
  chain: number;
  status: DeliveryStatus;
  reason?: string;
  nextAt?: number;
  receiptAt?: number;
  /** The latest attempts, and how many older ones were let go. */
  attempts?: Attempt[];
  forgotten?: number;
  /** Retries used. */
  round?: number;
  /** The lease of the sender that is calling a provider. */
  claim?: Pick<Attempt, 'at' | 'account' | 'provider' | 'to'> & { id: string; until: number };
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

/** The `reason` of what is left of a notification whose user has been erased. */
export const ERASED = 'erased';

export const inboxPartition = (tenant: string, handle: string) => `${tenant}#${handle}`;
export const tenantOf = ({ pk }: Pick<Key, 'pk'>) => pk.slice(0, -FINGERPRINT_LENGTH - 1);
export const handleIn = ({ pk }: Pick<Key, 'pk'>) => pk.slice(-FINGERPRINT_LENGTH);

/** Tenant, user, scene and business key name one notification, whatever is replayed. */
export const notificationKey = (tenant: string, handle: string, scene: string, key: string): Key => ({
  pk: inboxPartition(tenant, handle),
  sk: fingerprint(scene, key),
});

export const [ANNOUNCEMENT_PREFIX, NOTICE_PREFIX] = ['ann_', 'ntc_'];
export const isAnnouncementId = (id: string) => id.length === ANNOUNCEMENT_PREFIX.length + FINGERPRINT_LENGTH;

/** An announcement has the same id in every inbox. */
export const idOf = (key: Key) => (isAnnouncementId(key.sk) ? key.sk : handleIn(key) + key.sk);
export const keyOfId = (tenant: string, id: string): Key => ({
  pk: inboxPartition(tenant, id.slice(0, FINGERPRINT_LENGTH)),
  sk: id.slice(FINGERPRINT_LENGTH),
});

export const deliveryOn = (notification: Notification, channel: Channel) =>
  notification.deliveries.find((each) => each.channel === channel);
export const isOutside = (delivery: Delivery): delivery is Delivery & { channel: OutsideChannel } =>
  delivery.channel !== 'in_app';

/** Notifications that can come by the million at one moment. */
export const givesWay = (notification: Notification) => Boolean(notification.bulk) || notification.sendAt !== undefined;

export function statusOf({ ended, hold, deliveries }: Notification): Status {
  if (ended) return ended;
  if (hold) return hold === 'draft' ? 'draft' : 'scheduled';
  const any = (...statuses: DeliveryStatus[]) => deliveries.some(({ status }) => statuses.includes(status));
  if (any('pending', 'sending')) return 'pending';
  if (any('final_failed')) return 'final_failed';
  if (any('unknown')) return 'unknown';
  return any('sent', 'delivered') ? 'sent' : 'skipped';
}
