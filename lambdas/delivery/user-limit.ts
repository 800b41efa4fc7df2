import { isActive } from '../notifications/delivery-state/state.ts';
import { type Delivery, isOutside, type Notification, type RateLimitSlot } from '../notifications/notification.ts';
import { expr } from '../platform/expression.ts';
import { Unfinished, untilFinished } from '../platform/retry.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { DAY, epochSeconds, MINUTE, SECOND } from '../platform/time.ts';
import type { Scene } from '../scenes/catalog.ts';

const DEFAULT_LIMIT = 5;
/** A booked group is due this long after the one before it, which will have gone out a moment late. */
const PERIOD = MINUTE + SECOND;
/** A booked notification that misses a free place by no more than this does not go to the back of the line. */
const NEAR = 10 * SECOND;
/** The names of a slot: a place in the line, or one wait without a place. */
const [BOOKED, UNBOOKED] = ['user', 'user#unbooked'];

interface Allowance extends Item {
  /** The notifications let through in the last minute, each with its time. */
  sent: Record<string, number>;
  /** The transactional ones among them. */
  transactional?: string[];
}

/** Those who wait for an allowance. Each moves `until` on by its part of a period. */
interface WaitingLine extends Item {
  from: number;
  until: number;
}

/**
 * Counts a notification against its user's allowance, once however many channels it uses. Gives when to try again if
 * the allowance is used up. Marketing has its own, as has a scene that sets its own limit.
 *
 * Those who wait are booked into the coming minutes, so a backlog does not wake whole. A booking is no permit: the
 * limit also holds when many come back late together.
 */
export async function overUserLimit(
  main: Table,
  { notification, delivery, scene }: { notification: Notification; delivery: Delivery; scene: Scene },
): Promise<RateLimitSlot | undefined> {
  const limit = scene.userLimit ?? (scene.critical ? false : DEFAULT_LIMIT);
  if (limit === false) return undefined;
  // A notification has one place in the line. Its first channel books it, and the others follow.
  const active = notification.deliveries.filter((each) => isOutside(each) && isActive(each));
  const sibling = active.find(
    ({ channel, turn }) => channel !== delivery.channel && turn?.limit === BOOKED && turn.at > Date.now(),
  );
  if (sibling) return sibling.turn;

  const { lane } = notification;
  const bucket = scene.userLimit ? `scene#${scene.code}` : lane === 'marketing' ? 'marketing' : 'other';
  const key = { pk: `allowance#${notification.pk}`, sk: bucket };
  const freeAt = await takePlace(main, key, notification, limit);
  if (!freeAt) return undefined;

  const held = delivery.turn?.limit;
  const follows = active[0]?.channel !== delivery.channel && held !== UNBOOKED;
  const isNear = held === BOOKED && freeAt <= Date.now() + NEAR;
  // Marketing does not wait at all.
  if (lane === 'marketing' || follows || isNear) return { limit: UNBOOKED, at: freeAt };
  // Each transactional scene has its own line, so that a code is not booked behind a backlog of orders.
  const line = lane === 'transactional' ? `line#scene#${scene.code}` : `line#${lane}#${bucket}`;
  return { limit: BOOKED, at: await joinLine(main, { ...key, sk: line }, limit, freeAt) };
}

/**
 * Gives when a place will be free, if none is now. The transactional lane goes first: it takes places from the system
 * lane, and never waits for one that the system lane has taken.
 */
async function takePlace(main: Table, key: Key, { sk, lane }: Notification, limit: number) {
  const id = sk.slice(0, 6);
  const goesFirst = lane === 'transactional' && key.sk === 'other';
  let freeAt: number | undefined;
  await main.change<Allowance>(key, (allowance) => {
    const now = Date.now();
    const recent = Object.entries(allowance?.sent ?? {}).filter(([, at]) => at > now - MINUTE);
    const orders = recent.filter(([each]) => allowance?.transactional?.includes(each));
    const counted = recent.some(([each]) => each === id);
    const oldest = (goesFirst ? orders : recent).map(([, at]) => at).sort((a, b) => b - a)[limit - 1];
    freeAt = counted || oldest === undefined ? undefined : oldest + MINUTE;
    if (counted || freeAt) return undefined;
    return {
      ...key,
      sent: Object.fromEntries([...recent, [id, now]]),
      transactional: [...orders.map(([each]) => each), ...(goesFirst ? [id] : [])],
      ttl: epochSeconds(now + MINUTE),
    };
  });
  return freeAt;
}

/** Gives the time of the next free place. The line is one counter, so joining it costs the same however long it is. */
function joinLine(main: Table, key: Key, limit: number, freeAt: number): Promise<number> {
  const step = Math.floor(PERIOD / limit);
  return untilFinished(async () => {
    const now = Date.now();
    const ttl = epochSeconds(now + 7 * DAY);
    const line =
      (await main.update<WaitingLine>(key, {
        set: { ttl },
        more: expr`ADD #until ${step}`,
        condition: expr`#until > ${now}`,
      })) ??
      (await main.update<WaitingLine>(key, {
        set: { ttl, from: freeAt, until: freeAt + step },
        condition: expr`attribute_not_exists(#until) OR #until <= ${now}`,
      }));
    if (!line) throw new Unfinished('Another sender has just started the line');
    const periods = Math.floor((line.until - step - line.from) / (step * limit));
    return Math.max(freeAt, line.from + periods * step * limit);
  });
}
