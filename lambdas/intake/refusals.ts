import type * as z from 'zod';
import type { Page } from '../contract/fields.ts';
import type { RefusedEvent } from '../contract/notifications.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import type { BusEvent } from '../platform/jobs.ts';
import { parseJson } from '../platform/json.ts';
import { log } from '../platform/log.ts';
import { type Paging, pageThrough } from '../platform/paging.ts';
import { notFound, type Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Table } from '../platform/table.ts';
import { iso, lapsed, SORTABLE_LENGTH, sortable } from '../platform/time.ts';
import { retainedUntil } from './rows.ts';

/** An event that could not be accepted, wholly or in part. Its sort key is its id. */
export interface Refusal extends Item {
  code: string;
  reason: string;
  source: string;
  detailType: string;
  /** As it arrived. Absent if that would not fit in an item. */
  event?: string;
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
  services: Needs<'main' | 'retention'>,
  owner: string,
  text: string,
  problems: Problem[],
) {
  const event: BusEvent = JSON.parse(text);
  // Made from the event alone, so a second copy of it is refused into the same item.
  const id = sortable(Math.max(0, Date.parse(event.time) || 0)) + fingerprint(event.id).slice(0, 12);
  const code = problems[0]?.code ?? 'refused';
  await services.main.put<Refusal>({
    ...refusalKey(owner, id),
    code,
    reason: reasonsOf(problems).slice(0, 4000),
    source: event.source,
    detailType: event['detail-type'],
    event: Buffer.byteLength(text) <= MAX_KEPT_BYTES ? text : undefined,
    refusedAt: Date.now(),
    ttl: retainedUntil(services.retention),
  });
  log('event_refused', { tenant: owner, id, code });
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
    return JSON.parse(JSON.stringify((parseJson(event) as BusEvent).detail));
  } catch {
    return event;
  }
}

export async function listRefusals(
  main: Table,
  owner: string,
  paging: Paging,
): Promise<Page<z.input<typeof RefusedEvent>>> {
  const page = await pageThrough<Refusal>(main, { partitions: refusalPartitions(owner), descending: true }, paging);
  const brief = (refusal: Refusal) =>
    (refusal.event?.length ?? 0) > MAX_LISTED_BYTES ? { ...refusal, event: undefined } : refusal;
  return {
    ...page,
    items: page.items
      .filter((refusal) => !lapsed(refusal))
      .map(brief)
      .map(describeRefusal),
  };
}
