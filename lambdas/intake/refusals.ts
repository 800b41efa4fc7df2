import type * as z from 'zod';
import type { Page } from '../contract/fields.ts';
import { businessKey, userId } from '../contract/fields.ts';
import type { RefusedEvent } from '../contract/notifications.ts';
import { holdFiles, releaseFiles } from '../notifications/attachments.ts';
import { retainedUntil } from '../notifications/create.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import type { BusEvent } from '../platform/jobs.ts';
import { parseKeepingDigits } from '../platform/json.ts';
import { log } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import { type Listing, type Paging, pageThrough } from '../platform/paging.ts';
import { notFound, type Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Table } from '../platform/table.ts';
import { iso, lapsed, SORTABLE_LENGTH, sortable } from '../platform/time.ts';
import { eventToKeep, type KeptEvent } from './kept-event.ts';
import { censored } from './secrets.ts';

/** An event that could not be accepted, wholly or in part. Its sort key is its id. */
export interface Refusal extends Item, KeptEvent {
  code: string;
  reason: string;
  source: string;
  detailType: string;
  refusedAt: number;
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
    ...listings(owner, id, text),
  });
  measure('RefusedEvents');
  log('event_refused', { tenant: owner, id, code });
}

export async function deleteRefusal(main: Table, owner: string, refusal: Refusal, erasing = false): Promise<void> {
  await releaseFiles(main, owner, refusal.files ?? [], { refusal: refusal.sk }, erasing);
  await main.delete(refusal);
}

const searchPartition = (owner: string, value: string) => `refused#${owner}#${fingerprint(value)}`;

/** An item has one place in an index, so an event to several users is found by its business id alone. */
function listings(owner: string, id: string, text: string) {
  const { to, bizId } = Object(readDetail(text));
  const [user, key] = [userId.safeParse(to?.length === 1 ? to[0] : to).data, businessKey.safeParse(bizId).data];
  return {
    ...(user && { lookupKey: searchPartition(owner, user), lookupOrder: id }),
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
  return { id: sk, code, reason, source, detailType, detail: event && readDetail(event), refusedAt: iso(refusedAt) };
}

/** An event nested too deeply to be written out again is shown as its text. */
function readDetail(event: string): unknown {
  try {
    return JSON.parse(JSON.stringify((parseKeepingDigits(event) as BusEvent).detail));
  } catch {
    return event;
  }
}

export async function listRefusals(
  main: Table,
  owner: string,
  { user, bizId, ...paging }: Paging & { user?: string; bizId?: string },
): Promise<Page<z.input<typeof RefusedEvent>>> {
  const wanted = user ?? bizId;
  const listing: Listing = wanted
    ? { index: user ? 'lookup' : 'second', partitions: [searchPartition(owner, wanted)] }
    : { partitions: refusalPartitions(owner) };
  const page = await pageThrough<Refusal>(main, { ...listing, descending: true }, paging);
  const refusals = wanted ? await main.getAll<Refusal>(page.items) : page.items;
  const brief = (refusal: Refusal) =>
    (refusal.event?.length ?? 0) > MAX_LISTED_BYTES ? { ...refusal, event: undefined } : refusal;
  return {
    ...page,
    items: refusals
      .filter((refusal) => !lapsed(refusal))
      .map(brief)
      .map(describeRefusal),
  };
}
