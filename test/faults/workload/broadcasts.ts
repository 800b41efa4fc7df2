// Tasks, announcements and notices: what a seed plans of them, and the calls that carry it out.
import type { Dice } from '../dice.ts';
import { labelOf, type Tenant, teamOf, titleOf, UNWATCHED, USERS } from './cast.ts';
import type { Ledger } from './ledger.ts';

export interface Broadcast {
  kind: 'task' | 'announcement' | 'notice';
  key: string;
  round: number;
  /** A task's scene, or else the kind. */
  scene: string;
  audience: object;
  users: string[];
  /** Ids in the audience that are nobody's. They make a task span batches without making it slow. */
  strangers: string[];
  /** Each is the last part of a path, such as `pause`. */
  orders: { name: string; round: number }[];
}

const ORDERS = {
  task: [[], ['pause', 'resume'], ['pause', 'resume'], ['retry'], ['cancel'], ['recall']],
  announcement: [[], [], ['withdraw']],
  notice: [[], ['remind'], ['close']],
};
const STRANGERS = Array.from({ length: 110 }, (_, index) => `stranger${index}`);

export const isOrdered = ({ orders }: Broadcast, ...names: string[]) => orders.some(({ name }) => names.includes(name));

export function planBroadcast(roll: Dice, kind: Broadcast['kind'], key: string, round: number, last: number) {
  // What one round shows and then takes back could slip between a user's two lists.
  const names = kind === 'announcement' && round === last ? [] : roll.pick(ORDERS[kind]);
  const first = round + (kind === 'announcement' ? 1 : roll.between(0, 1));
  const orders = names.map((name, index) => ({ name, round: Math.min(first + index, last) }));
  const scenes = names.length ? ['report', 'coupon'] : ['report', 'coupon', 'order', 'likes'];
  const broadcast = { kind, key, round, orders, scene: kind === 'task' ? roll.pick(scenes) : kind };

  if (kind === 'task' && (names.includes('recall') || roll.odds(0.5))) {
    const users = names.includes('recall') ? UNWATCHED : roll.some(USERS, 4);
    return {
      ...broadcast,
      users,
      strangers: STRANGERS,
      audience: { users: [users[0], ...STRANGERS, ...users.slice(1)] },
    };
  }
  const team = teamOf(roll.pick(USERS));
  const users = USERS.filter((user) => teamOf(user) === team);
  return { ...broadcast, users, strangers: [], audience: { where: { team } } };
}

function bodyOf(tenant: string, broadcast: Broadcast) {
  const { kind, key, scene, audience } = broadcast;
  if (kind === 'task') return { scene, audience, bizId: key, data: { label: labelOf(tenant, key) } };
  const wording = { title: titleOf(tenant, scene, key), body: labelOf(tenant, key), audience };
  // One that gets a reminder has its email then, so that no second email is ever right.
  return kind === 'notice' && !isOrdered(broadcast, 'remind') ? { ...wording, channels: ['email'] } : wording;
}

/** Does what falls in this round. The call that creates it is made twice, as by a caller who missed the answer. */
export async function runBroadcast(ledger: Ledger, { id: tenant, api }: Tenant, broadcast: Broadcast, round: number) {
  const { kind, key, orders } = broadcast;
  const name = labelOf(tenant, key);
  const create = () => api.ok('POST', `/v1/${kind}s`, bodyOf(tenant, broadcast), { 'idempotency-key': key });
  if (round === broadcast.round) ledger.created[name] = (await Promise.all([create(), create()])).map(({ id }) => id);

  for (const order of orders.filter((each) => each.round === round)) {
    const path = `/v1/${kind}s/${ledger.created[name][0]}/${order.name}`;
    const body = order.name === 'remind' ? { channels: ['email'] } : undefined;
    const { status } = await api('POST', path, body, { 'idempotency-key': `${key} ${order.name}` });
    // An order can come too late for a task.
    if (status >= 300 && (status !== 409 || kind !== 'task')) throw new Error(`${path} answered ${status}`);
  }
}
