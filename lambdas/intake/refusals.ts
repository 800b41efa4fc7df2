import type * as z from 'zod';
import type { Page } from '../contract/fields.ts';
import { businessKey } from '../contract/fields.ts';
import type { RefusalQuery, RefusedEvent } from '../contract/notifications.ts';
import type { Tenant } from '../directory/tenants.ts';
import { holdFiles, releaseFiles } from '../notifications/attachments.ts';
import { retainedUntil } from '../notifications/create.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import type { BusEvent } from '../platform/jobs.ts';
import { parseKeepingDigits } from '../platform/json.ts';
import { log } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import { type Listing, pageThrough, searchThrough } from '../platform/paging.ts';
import { notFound, type Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Table } from '../platform/table.ts';
import { iso, lapsed, SORTABLE_LENGTH, sortable } from '../platform/time.ts';
import { recipientsOf } from './event-recipients.ts';
import { eventToKeep, type KeptEvent } from './kept-event.ts';
import { censored } from './secrets.ts';

/** An event that could not be accepted, wholly or in part. Its sort key is its id. */
export interface Refusal extends Item, KeptEvent {
  code: string;
  reason: string;
  source: string;
  detailType: string;
  refusedAt: number;
  lookupKey?: string;
  secondKey?: string;
}

const SHARDS = 4;
const MAX_KEPT_BYTES = 380_000;

export const refusalPartitions = (owner: string) => shards(SHARDS).map((shard) => `refused#${owner}#${shard}`);
const refusalKey = (owner: string, id: string) => ({
  pk: `refused#${owner}#${shardOf(id.slice(SORTABLE_LENGTH), SHARDS)}`,
  sk: id,
});

export const reasonsOf = (problems: Problem[]) =>
  [...new Set(problems.map(({ message }) => message))].slice(0, 10).join('; ');

export async function storeRefusal(
  services: Needs<'main' | 'retention' | 'files'>,
  owner: string,
  text: string,
  problems: Problem[],
) {
  const event: BusEvent = JSON.parse(text);
  // Made from the event alone, so a second copy of it is refused into the same item.
  const id = sortable(Math.max(0, Date.parse(event.time) || 0)) + fingerprint(event.id).slice(0, 12);
  const code = problems[0]?.code ?? 'refused';
  const { secrets = [], ...kept } = await eventToKeep(services, owner, text);
  const ttl = retainedUntil(services.retention);
  await holdFiles(services.main, owner, kept.files ?? [], { refusal: id }, ttl);
  await services.main.put<Refusal>({
    ...refusalKey(owner, id),
    ...kept,
    code,
    reason: censored(reasonsOf(problems), secrets).slice(0, 4000),
    source: event.source,
    detailType: event['detail-type'],
    event: Buffer.byteLength(kept.event ?? '') <= MAX_KEPT_BYTES ? kept.event : undefined,
    refusedAt: Date.now(),
    ttl,
    ...(await refusalListings(services.main, owner, id, text)),
  });
  measure('RefusedEvents');
  log('event_refused', { tenant: owner, id, code });
}

export async function deleteRefusal(main: Table, owner: string, refusal: Refusal, erasing = false): Promise<void> {
  await releaseFiles(main, owner, refusal.files ?? [], { refusal: refusal.sk }, erasing);
  await main.delete(refusal);
}

const searchPartition = (owner: string, value: string) => `refused#${owner}#${fingerprint(value)}`;

/** An item has one place in an index, so the events for several users are listed together, and a search reads them. */
const severalPartition = (pk: string) => `${pk}#several`;
const bizIdIn = (detail: unknown) => businessKey.safeParse(Object(detail).bizId).data;

export const isForOnly = ({ lookupKey }: Refusal, owner: string, user: string) =>
  lookupKey === searchPartition(owner, user);

export async function refusalListings(main: Table, owner: string, id: string, text: string) {
  const [[user, another], key] = [await recipientsOf(main, owner, text), bizIdIn(readDetail(text))];
  const lookupKey =
    another === undefined ? user && searchPartition(owner, user) : severalPartition(refusalKey(owner, id).pk);
  return {
    ...(lookupKey && { lookupKey, lookupOrder: id }),
    ...(key && { secondKey: searchPartition(owner, key), secondOrder: id }),
  };
}

export async function loadRefusal(main: Table, owner: string, id: string): Promise<Refusal> {
  const refusal = /^[\w-]{21}$/.test(id) ? await main.get<Refusal>(refusalKey(owner, id)) : undefined;
  if (!refusal || lapsed(refusal)) throw notFound('refused event');
  return refusal;
}

/** Above this an event is left out of lists, so that a full page fits in a response. */
const MAX_LISTED_BYTES = 16_384;

export function describeRefusal({
  sk,
  code,
  reason,
  source,
  detailType,
  event,
  refusedAt,
}: Refusal): z.input<typeof RefusedEvent> {
  const detail = event && readDetail(event);
  return { id: sk, code, reason, source, detailType, bizId: bizIdIn(detail), detail, refusedAt: iso(refusedAt) };
}

const USERS_SHOWN = 100;

export async function describeWithUsers(main: Table, owner: string, refusal: Refusal) {
  const users = await recipientsOf(main, owner, refusal.event);
  const shown = users.slice(0, USERS_SHOWN).map((user) => user.slice(0, 128));
  return { ...describeRefusal(refusal), users: shown, userCount: users.length };
}

/** An event nested too deeply to be written out again is shown as its text. */
function readDetail(event: string): unknown {
  try {
    return JSON.parse(JSON.stringify((parseKeepingDigits(event) as BusEvent).detail));
  } catch {
    return event;
  }
}

function listingFor({ id, backfilled }: Tenant, { user, bizId }: RefusalQuery): Listing {
  const partitions = refusalPartitions(id);
  if (bizId) return { index: 'second', partitions: [searchPartition(id, bizId)] };
  if (!user) return { partitions };
  const own = searchPartition(id, user);
  if (!backfilled) return { partitions, scope: own };
  return { index: 'lookup', partitions: [own, ...partitions.map(severalPartition)], scope: own };
}

export async function listRefusals(
  main: Table,
  tenant: Tenant,
  query: RefusalQuery,
): Promise<Page<z.input<typeof RefusedEvent>>> {
  const { user, bizId, code, detailType } = query;
  const listing = { ...listingFor(tenant, query), descending: true };
  const isWanted = async (each: Refusal) =>
    (!code || each.code === code) &&
    (!detailType || each.detailType === detailType) &&
    (!user || isForOnly(each, tenant.id, user) || (await recipientsOf(main, tenant.id, each.event)).includes(user));
  const page = await (user || bizId || code || detailType
    ? searchThrough(main, listing, query, isWanted)
    : pageThrough<Refusal>(main, listing, query));
  async function brief(refusal: Refusal) {
    const view = await describeWithUsers(main, tenant.id, refusal);
    return (refusal.event?.length ?? 0) > MAX_LISTED_BYTES ? { ...view, detail: undefined } : view;
  }
  return { ...page, items: await Promise.all(page.items.filter((each) => !lapsed(each)).map(brief)) };
}
