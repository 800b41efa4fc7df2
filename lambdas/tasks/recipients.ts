import pMap from 'p-map';
import type { Audience } from '../contract/audiences.ts';
import { matches } from '../directory/audiences.ts';
import { readyList } from '../directory/lists.ts';
import { type Member, topicPartitions } from '../directory/topics.ts';
import { findUser, type User, userPartitions } from '../directory/users.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Table } from '../platform/table.ts';
import { readPart } from './lists/parts.ts';
import type { TaskRecipient } from './task.ts';

export interface AudiencePage {
  recipients: TaskRecipient[];
  /** Absent on the last page. */
  cursor?: string;
  /** They are a good part of the users that they were found among, in the same order. */
  dense?: boolean;
  /** The size of the whole audience, or else how much of it has been read so far, from 0 to 1. */
  size?: number;
  covered?: number;
}

const PAGE = 500;
const DENSE = 0.2;
const SAMPLE = 20;
const PREVIEW_MS = 4000;
/** The characters of a handle, in the order of their bytes. */
const ALPHABET = '-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz';

export async function readAudience(
  { main, files }: Needs<'main' | 'files'>,
  tenant: string,
  audience: Audience,
  cursor?: string,
): Promise<AudiencePage> {
  if ('users' in audience) return { recipients: [...new Set(audience.users)].map((user) => ({ user })) };
  if ('list' in audience) {
    const [list, part] = [await readyList(main, tenant, audience.list), Number(cursor ?? 0)];
    const next = part + 1 < list.rejected.length ? String(part + 1) : undefined;
    return { recipients: await readPart(files, list, part, 'accepted'), cursor: next, size: list.accepted };
  }
  if ('topic' in audience) {
    const { items, ...page } = await readShards<Member>(main, topicPartitions(tenant, audience.topic), cursor);
    return { ...page, recipients: items.map(({ id }) => ({ user: id })) };
  }
  const { items, ...page } = await readShards<User>(main, userPartitions(tenant), cursor);
  const recipients = items.filter((user) => user.active && matches(user, audience)).map(({ id }) => ({ user: id }));
  return { ...page, recipients, dense: recipients.length >= items.length * DENSE };
}

/**
 * A page from each shard of a list that is keyed by handle. The cursor holds each one's last key, or null once it has
 * ended.
 */
async function readShards<T extends Item>(main: Table, partitions: string[], cursor: string | undefined) {
  const before: (string | null)[] = cursor ? JSON.parse(cursor) : [];
  const pages = await Promise.all(
    partitions.map(async (pk, shard) => {
      const sk = before[shard];
      if (sk === null) return { items: [], last: null };
      const { items, next } = await main.query<T>({ partition: pk, limit: PAGE, after: sk ? { pk, sk } : undefined });
      return { items, last: next ? String(next.sk) : null };
    }),
  );
  const lasts = pages.map(({ last }) => last);
  return {
    items: pages.flatMap(({ items }) => items),
    cursor: lasts.some(Boolean) ? JSON.stringify(lasts) : undefined,
    covered: lasts.reduce((sum, last) => sum + (last ? positionOf(last) : 1), 0) / lasts.length,
  };
}

/** Handles are hashes, so a handle's first characters say what share of all handles sort before it. */
const positionOf = ([first = '', second = '']: string) =>
  (ALPHABET.indexOf(first) * 64 + ALPHABET.indexOf(second) + 0.5) / 4096;

/** Counts for a few seconds, and works out the rest from how far that got. */
export async function previewAudience(services: Needs<'main' | 'files'>, tenant: string, audience: Audience) {
  const deadline = Date.now() + PREVIEW_MS;
  const sample: string[] = [];
  for (let count = 0, cursor: string | undefined; ; ) {
    const page = await readAudience(services, tenant, audience, cursor);
    count += page.recipients.length;
    sample.push(...page.recipients.slice(0, SAMPLE - sample.length).map(({ user }) => user));
    cursor = page.cursor;
    if (!cursor || page.size !== undefined) return { size: page.size ?? count, estimated: false, sample };
    if (Date.now() > deadline) return { size: Math.round(count / (page.covered ?? 1)), estimated: true, sample };
  }
}

export async function findUnreachable(main: Table, tenant: string, named: string[]) {
  const check = async (id: string) => ((await findUser(main, tenant, id))?.active ? [] : [id]);
  const ids = (await pMap(new Set(named), check, { concurrency: PAGE })).flat();
  return ids.length ? { count: ids.length, sample: ids.slice(0, SAMPLE) } : undefined;
}
