import type * as z from 'zod';
import type { Suppression, SuppressionReason, SuppressionScope } from '../contract/channels.ts';
import type { Page } from '../contract/fields.ts';
import { descriptorOf, type Lane, type OutsideChannel } from '../contract/vocabulary.ts';
import { expr } from '../platform/expression.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import { type Paging, pageThrough } from '../platform/paging.ts';
import { Unfinished, untilFinished } from '../platform/retry.ts';
import { type Item, type Key, newRev, type Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';

/** One ground for not sending to an address. Each is lifted on its own, so none is lost behind another. */
export interface SuppressionCause {
  reason: SuppressionReason;
  scope: SuppressionScope;
  /** The provider's unsubscribe group that the person left. */
  group?: string;
  createdAt: number;
}

/** A cause as it is reported. By default it covers every lane and dates from now. */
export type NewCause = Pick<SuppressionCause, 'reason'> & Partial<SuppressionCause>;

/** `reason` and `createdAt` are those of the leading cause. */
interface Suppressed extends Item, Pick<SuppressionCause, 'reason' | 'createdAt'> {
  channel: OutsideChannel;
  /** Absent once its user has been erased. The key, a hash, still finds it. */
  address?: string;
  /** The leading one first. Release 0.1.0 stored no list and no `rev`: its one reason covers every lane. */
  causes?: SuppressionCause[];
}

const SHARDS = 8;
/** Those that lift themselves come last. */
const PRECEDENCE: SuppressionReason[] = ['manual', 'complaint', 'unsubscribed', 'dead_address', 'no_consent'];

const suppressionPartitions = (tenant: string) => shards(SHARDS).map((shard) => `suppressed#${tenant}#${shard}`);

function suppressionKey(tenant: string, channel: OutsideChannel, address: string): Key {
  const field = descriptorOf(channel).address;
  const sk = fingerprint(channel, field.type === 'text' && field.ignoresCase ? address.toLowerCase() : address);
  return { pk: `suppressed#${tenant}#${shardOf(sk, SHARDS)}`, sk };
}

const causesOf = (item: Suppressed | undefined): SuppressionCause[] =>
  item ? (item.causes ?? [{ reason: item.reason, scope: 'all', createdAt: item.createdAt }]) : [];

const rankOf = ({ scope, reason }: SuppressionCause) =>
  (scope === 'all' ? 0 : PRECEDENCE.length) + PRECEDENCE.indexOf(reason);

/** An `edit` that gives undefined changes nothing, and one that leaves no cause ends the suppression. */
function editCauses(
  main: Table,
  key: Key,
  about: Pick<Suppressed, 'channel' | 'address'>,
  edit: (causes: SuppressionCause[]) => SuppressionCause[] | undefined,
): Promise<void> {
  return untilFinished(async () => {
    const before = await main.get<Suppressed>(key);
    const causes = edit(causesOf(before))?.toSorted((a, b) => rankOf(a) - rankOf(b));
    if (!causes) return;
    const [leading] = causes;
    const sameRev = before?.rev ? expr`#rev = ${before.rev}` : expr`attribute_not_exists(#rev)`;
    const unchanged = before ? expr`attribute_exists(#pk) AND ${sameRev}` : expr`attribute_not_exists(#pk)`;
    const { reason, createdAt } = leading ?? {};
    const after = { ...key, ...(before ?? about), reason, createdAt, causes, rev: newRev() };
    const written = await (leading ? main.put(after, unchanged) : main.delete(key, unchanged));
    if (!written) throw new Unfinished('A suppression changed too often to be written');
  });
}

export function suppress(main: Table, tenant: string, channel: OutsideChannel, address: string, given: NewCause) {
  const { reason, scope = 'all', group, createdAt = Date.now() } = given;
  return editCauses(main, suppressionKey(tenant, channel, address), { channel, address }, (causes) => {
    const same = causes.find((each) => each.reason === reason && each.scope === scope && each.group === group);
    // A group keeps its latest time, so that late word of an earlier return to it lifts nothing.
    if (same && (group === undefined || same.createdAt >= createdAt)) return undefined;
    return [...causes.filter((each) => each !== same), { reason, scope, group, createdAt }];
  });
}

/** Lifts the causes that `applies` picks. The others stay in force. */
export function lift(
  main: Table,
  tenant: string,
  channel: OutsideChannel,
  address: string,
  applies: (cause: SuppressionCause) => boolean,
) {
  return editCauses(main, suppressionKey(tenant, channel, address), { channel, address }, (causes) =>
    causes.some(applies) ? causes.filter((cause) => !applies(cause)) : undefined,
  );
}

export async function hideSuppressed(main: Table, tenant: string, channel: OutsideChannel, address: string) {
  const key = suppressionKey(tenant, channel, address);
  if ((await main.get<Suppressed>(key))?.address === undefined) return;
  // The new `rev` keeps an edit that is under way from writing the address back.
  const change = { set: { rev: newRev() }, more: expr`REMOVE #address`, condition: expr`attribute_exists(#pk)` };
  await main.update(key, change);
}

export const findSuppression = (main: Table, tenant: string, channel: OutsideChannel, address: string) =>
  main.get<Suppressed>(suppressionKey(tenant, channel, address));

export const blocksLane = (item: Suppressed | undefined, lane: Lane): boolean =>
  causesOf(item).some(({ scope }) => scope === 'all' || scope === lane);

export const listSuppressions = (main: Table, tenant: string, paging: Paging): Promise<Page<Suppressed>> =>
  pageThrough(main, { partitions: suppressionPartitions(tenant) }, paging);

export function describeSuppression(item: Suppressed): z.input<typeof Suppression> {
  const { channel, address, reason, createdAt } = item;
  const causes = causesOf(item).map((cause) => ({ ...cause, createdAt: iso(cause.createdAt) }));
  return { channel, address, reason, scope: causes[0]?.scope ?? 'all', createdAt: iso(createdAt), causes };
}
