// A delivery's state, and how it is stored. Callers see fewer statuses than there are states.
import type { DeliveryStatus } from '../../contract/notifications.ts';
import { SECOND } from '../../platform/time.ts';
import type { Attempt, Delivery, TargetId } from '../notification.ts';

/** Each of these states is stored as a status, with the state's own name as the reason. */
const NAMED_BY_REASON = {
  /** The member before it has been sent, and has `receiptSeconds` to be confirmed. */
  awaiting_receipt: 'pending',
  task_paused: 'pending',
  /** Another member got through. A failed receipt brings it back. */
  not_needed: 'skipped',
  already_read: 'skipped',
} as const satisfies Record<string, DeliveryStatus>;
type NamedState = keyof typeof NAMED_BY_REASON;

export type DeliveryState = DeliveryStatus | NamedState;

/** A delivery while an event is applied to it. Its `reason` is only ever text for people. */
export type ChainMember = { -readonly [K in keyof Delivery as Exclude<K, 'status'>]: Delivery[K] } & {
  state: DeliveryState;
};

export const WAITING_STATES: readonly DeliveryState[] = ['pending', 'awaiting_receipt', 'task_paused'];
export const ACTIVE_STATES: readonly DeliveryState[] = [...WAITING_STATES, 'sending'];

const isNamedState = (name: string): name is NamedState => Object.hasOwn(NAMED_BY_REASON, name);

export function deliveryStateOf({ status, reason = '', nextAt, claim }: Delivery): DeliveryState {
  // It shows as sent once one address has the message, even while another is still being tried.
  const goesOn = (status === 'sent' || status === 'delivered') && nextAt !== undefined;
  const state = goesOn ? (claim ? 'sending' : 'pending') : status;
  return isNamedState(reason) && NAMED_BY_REASON[reason] === state ? reason : state;
}

/** It has a time at which a sender must look at it. */
export const isActive = (delivery: Delivery) => ACTIVE_STATES.includes(deliveryStateOf(delivery));

export function toMember(delivery: Delivery): ChainMember {
  const { status: _, reason, ...rest } = delivery;
  const state = deliveryStateOf(delivery);
  return { ...rest, state, reason: isNamedState(state) ? undefined : reason };
}

export function toDelivery({ state, ...member }: ChainMember): Delivery {
  const reason = isNamedState(state) ? state : member.reason;
  if (member.reached && ACTIVE_STATES.includes(state)) {
    return { ...member, reason, status: member.receiptAt ? 'delivered' : 'sent' };
  }
  return { ...member, reason, status: isNamedState(state) ? NAMED_BY_REASON[state] : state };
}

/** How long a member waits once its turn has come. A retry has served that wait already. */
export const delayOf = ({ round, afterSeconds = 0 }: Pick<Delivery, 'round' | 'afterSeconds'>) =>
  round ? 0 : afterSeconds * SECOND;

type Attempts = Pick<Delivery, 'attempts' | 'forgotten'>;

export const attemptCount = ({ attempts = [], forgotten = 0 }: Attempts) => attempts.length + forgotten;
export const attemptNumbered = ({ attempts, forgotten = 0 }: Attempts, number: number) =>
  attempts?.[number - forgotten];

/** Names one address through one account. */
export const pairOf = ({ account, to }: TargetId) => `${account}:${to}`;

/** A send that got no answer is repeated once at most. */
const MAX_COPIES = 2;

type DeliveryProgress = Omit<Delivery, 'status'>;

/** The message may have arrived, and no receipt has said either way. */
export const isUnanswered = ({ outcome, receipt }: Attempt) => outcome === 'unknown' && !receipt;

/** Whether one more attempt could give an address a third copy. A provider that gave a ticket drops its own repeats. */
export function risksThirdCopy({ attempts = [], unanswered = [], tickets }: DeliveryProgress, pair: string): boolean {
  const address = pair.slice(pair.lastIndexOf(':'));
  const pairs = [...unanswered, ...attempts.filter(isUnanswered).map(pairOf), pair].filter((each) =>
    each.endsWith(address),
  );
  return pairs.filter((each, index) => !tickets?.[each] || pairs.indexOf(each) === index).length > MAX_COPIES;
}

/** Whether a target is still to be tried in this round. */
export function isUntried(delivery: DeliveryProgress, target: TargetId): boolean {
  const { tried = [], settled = [] } = delivery;
  const pair = pairOf(target);
  return !settled.includes(target.to) && ![...settled, ...tried].includes(pair) && !risksThirdCopy(delivery, pair);
}

const OUTAGES: Attempt['outcome'][] = ['retry', 'unknown', 'provider_down'];

/** The attempt that explains a round. If an outage led on to a badly set up spare account, that is the outage. */
export function tellingAttempt({ attempts = [] }: Attempts): Attempt | undefined {
  const last = attempts.at(-1);
  if (last?.outcome !== 'provider_fault') return last;
  const roundBefore = attempts.slice(0, -1).findLastIndex((each) => pairOf(each) === pairOf(last));
  return attempts.slice(roundBefore + 1).find(({ outcome, to }) => to === last.to && OUTAGES.includes(outcome)) ?? last;
}

/** It has failed for now, and will be tried again. */
export const isRetrying = (delivery: Delivery) => Boolean(delivery.round) && !delivery.reached && isActive(delivery);
