import pMap from 'p-map';
import { shardOf, shards } from '../platform/ids.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Item, Table } from '../platform/table.ts';
import { changeUser, findUser, type User, unknownUser } from './users.ts';

/**
 * The user's own `topics` are the truth. The member list only finds subscribers without reading every user,
 * so it may hold a user too many but never one too few.
 */
export interface Member extends Item {
  id: string;
}

const SHARDS = 16;
const MAX_TOPICS = 200;

export const topicPartitions = (tenant: string, topic: string) =>
  shards(SHARDS).map((shard) => `topic#${tenant}#${topic}#${shard}`);
export const memberKey = (tenant: string, topic: string, handle: string) => ({
  pk: `topic#${tenant}#${topic}#${shardOf(handle, SHARDS)}`,
  sk: handle,
});

export async function subscribe(main: Table, tenant: string, topic: string, user: User): Promise<void> {
  const add = ({ topics = [], ...rest }: User) => {
    const all = [...new Set([...topics, topic])];
    if (all.length <= MAX_TOPICS) return { ...rest, topics: all };
    throw new Problem('refused', 'too_many_topics', `users: a user can subscribe to ${MAX_TOPICS} topics`);
  };
  if (!user.topics?.includes(topic) && (await changeUser(main, user, add)).erasing) return;
  await main.put<Member>({ ...memberKey(tenant, topic, user.sk), id: user.id });
}

export async function unsubscribe(main: Table, tenant: string, topic: string, user: User): Promise<void> {
  const key = memberKey(tenant, topic, user.sk);
  const remove = (current: User) => ({ ...current, topics: current.topics?.filter((each) => each !== topic) });
  if (user.topics?.includes(topic)) await changeUser(main, user, remove);
  await main.delete(key);
  // A subscribe may have come between the two writes.
  if ((await main.get<User>(user))?.topics?.includes(topic)) await main.put<Member>({ ...key, id: user.id });
}

/** Subscribes or unsubscribes each user. One that is refused stops no other. */
export async function changeSubscriptions(
  main: Table,
  tenant: string,
  topic: string,
  ids: string[],
  change: typeof subscribe,
): Promise<{ saved: number; rejected: { id: string; reason: string }[] }> {
  const found = await Promise.all(
    [...new Set(ids)].map(async (id) => ({ id, user: await findUser(main, tenant, id) })),
  );
  const results = await pMap(
    found,
    async ({ id, user }) => {
      const result = user ? await orProblem(() => change(main, tenant, topic, user)) : unknownUser('users', id);
      return result instanceof Problem ? [{ id, reason: result.message }] : [];
    },
    { concurrency: 32 },
  );
  const rejected = results.flat();
  return { saved: found.length - rejected.length, rejected };
}
