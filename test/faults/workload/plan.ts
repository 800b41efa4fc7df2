import { type Dice, dice } from '../dice.ts';
import { type Broadcast, isOrdered, planBroadcast } from './broadcasts.ts';
import { labelOf, SCENES, scenesStartedBy, TENANTS, UNWATCHED, USERS } from './cast.ts';
import { planStories } from './stories.ts';

export interface Send {
  key: string;
  round: number;
  event: string;
  users: string[];
  /** What names it, and so keeps its repeats out. */
  namedBy: 'bizId' | 'dedupeKey' | 'header';
  via: 'http' | 'bus' | 'bus with lane';
  inSeconds?: number;
  /** It is cancelled for everyone as soon as it is accepted. */
  regretted?: boolean;
}

export interface Action {
  name: 'read' | 'unread' | 'archive' | 'snooze' | 'delete' | 'read-all' | 'cancel' | 'ack';
  scene: string;
  key: string;
}

/** What every tenant does side by side, before the clock moves on. */
export interface Round {
  sends: Send[];
  /** Each is one user's actions, in order. */
  visits: { user: string; actions: Action[] }[];
  /** The key of an event for a user who does not exist. */
  badEvent: string;
  poison: string[];
  retryFailures: boolean;
  thenSeconds: number;
}

export type Plan = ReturnType<typeof planFor>;

const EVENTS = ['note', 'order', 'order', 'refund', 'report', 'coupon', 'coupon', 'likes', 'likes', 'likes'];
const ACTIONS = ['read', 'read', 'unread', 'archive', 'snooze', 'delete', 'read-all'] as const;
const POISON = [
  'not JSON',
  'null',
  '[]',
  '{"job":"send"',
  '{"job":"unheard of"}',
  '{"job":"send","row":{"pk":"nobody","sk":"nothing"},"channel":"fax","hops":0}',
  '{"job":"release","row":{}}',
  '{"job":"due","item":{"pk":"unheard of#acme","sk":"nothing"}}',
  '{"source":"acme","detail":null}',
];

/** The whole workload of a seed. It does not depend on anything that happens in the run. */
export function planFor(seed: number, length: number) {
  const roll = dice(seed, 'plan');
  let keys = 0;
  const nextKey = () => `k${String(keys++).padStart(3, '0')}`;
  const sends: Send[] = [];
  const broadcasts: Broadcast[] = [];
  const watched = USERS.filter((user) => !UNWATCHED.includes(user));

  const rounds = Array.from({ length }, (_, round): Round => {
    const visits = round ? roll.some(watched, 2).map((user) => planVisit(roll, user, sends, broadcasts)) : [];
    for (const kind of ['task', (seed + round) % 2 ? 'notice' : 'announcement'] as const) {
      broadcasts.push(planBroadcast(roll, kind, nextKey(), round, length - 1));
    }
    const fresh = Array.from({ length: 6 }, () => planSend(roll, nextKey(), round));
    sends.push(...fresh);
    const repeats = roll.some(sends, 3).map((send) => (send.namedBy === 'header' ? send : { ...send, via: via(roll) }));
    const regret: Send = {
      key: nextKey(),
      round,
      event: 'note',
      users: UNWATCHED,
      namedBy: 'bizId',
      via: 'http',
      regretted: true,
    };
    sends.push(regret);
    return {
      sends: [...fresh, regret, ...repeats],
      visits,
      badEvent: nextKey(),
      poison: roll.some(POISON, 2),
      retryFailures: roll.odds(0.4),
      thenSeconds: roll.pick([65, 100, 130, 370]),
    };
  });

  /** A fault that costs seconds is tied to an order of its own, which nothing cancels, so that it is sure to happen. */
  function doomedOrder(): string {
    const [key, round] = [nextKey(), roll.between(0, length - 1)];
    const send: Send = { key, round, event: 'order', users: [roll.pick(USERS)], namedBy: 'bizId', via: via(roll) };
    sends.push(send);
    rounds[round].sends.splice(roll.between(0, 7), 0, send);
    return labelOf(roll.pick(TENANTS), key);
  }
  const kills = [{ label: doomedOrder(), nth: roll.between(1, 5), after: roll.odds(0.5) }];
  const timeOuts = [doomedOrder()];
  // A backlog costs as much as all the rest, so only every fourth seed has one.
  const backlog = seed % 4 === 0;
  return { rounds, sends, broadcasts, kills, timeOuts, stories: planStories(roll, nextKey, length), backlog };
}

const via = (roll: Dice) => roll.pick(['http', 'http', 'bus', 'bus', 'bus with lane'] as const);

function planSend(roll: Dice, key: string, round: number): Send {
  const event = roll.pick(EVENTS);
  // Digests go to two users only, so that their events meet.
  const users = SCENES[event].digest
    ? roll.some(USERS.slice(0, 2), roll.between(1, 2))
    : roll.some(USERS, roll.pick([1, 1, 1, 2, 3]));
  const namedBy = roll.pick(['bizId', 'bizId', 'bizId', 'dedupeKey', 'header'] as const);
  const inSeconds = roll.odds(0.2) ? roll.pick([30, 200, 900]) : undefined;
  return { key, round, event, users, namedBy, via: namedBy === 'header' ? 'http' : via(roll), inSeconds };
}

function planVisit(roll: Dice, user: string, sends: Send[], broadcasts: Broadcast[]) {
  const isOwn = ({ users }) => users.includes(user);
  const singles = sends.filter(isOwn).map(({ key, event, namedBy }) => ({
    key,
    scene: roll.pick(scenesStartedBy(event)),
    names: namedBy === 'header' ? ACTIONS : [...ACTIONS, 'cancel'],
  }));
  const shared = broadcasts
    .filter((each) => isOwn(each) && !isOrdered(each, 'withdraw'))
    .map(({ key, scene, kind }) => ({ key, scene, names: kind === 'notice' ? ['read', 'ack', 'ack'] : ACTIONS }));
  const some = (targets, size: number) =>
    roll.some(
      targets.filter(({ scene }) => !SCENES[scene]?.digest),
      size,
    );
  const actions = roll
    .some([...some(singles, 2), ...some(shared, 3)], 4)
    .map(({ key, scene, names }): Action => ({ key, scene, name: roll.pick(names) }));
  return { user, actions };
}
