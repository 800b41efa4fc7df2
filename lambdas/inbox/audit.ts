import { isDeepStrictEqual } from 'node:util';
import { handleIn, isAnnouncementId, type Row } from '../notifications/notification.ts';
import { changeRow } from '../notifications/store.ts';
import type { Needs } from '../platform/services.ts';
import { epochSeconds } from '../platform/time.ts';
import { lookAgainAt } from '../scheduler/due.ts';
import { type Facts, post } from './ledger.ts';

export const awaitsAck = ({ audit }: Pick<Row, 'audit'>): boolean =>
  Boolean(audit?.needAck && !audit.acknowledgedAt && !audit.closedAt);

/** Notes the first time that a user did something. Gives false if that is no news, or the record is closed. */
export function note({ audit }: Row, fact: 'readAt' | 'dismissedAt' | 'acknowledgedAt'): boolean {
  if (!audit || audit.closedAt || audit[fact] || (fact === 'dismissedAt' && audit.readAt)) return false;
  audit[fact] = Date.now();
  audit.recordAt = lookAgainAt(Date.now());
  return true;
}

/** A notice's row has no TTL while it awaits acknowledgement. Its retention starts when that ends. */
export function startRetention(row: Row): void {
  if (row.audit?.keepFor) row.ttl = epochSeconds(Date.now() + row.audit.keepFor);
}

export function factsOf(row: Row): Facts {
  const { readAt, dismissedAt, acknowledgedAt, deadline = Infinity, remindedAt } = row.audit ?? {};
  const facts = { handle: handleIn(row), readAt, dismissedAt, acknowledgedAt };
  if (isAnnouncementId(row.sk)) return { ...facts, ttl: row.ttl };
  return { ...facts, deliveredAt: row.createdAt, remindedAt, late: (acknowledgedAt ?? 0) > deadline || undefined };
}

/** Brings the sender's ledger up to a row. The row stays due until this has run, so a crash only delays it. */
export async function recordRow({ main, inbox }: Needs<'main' | 'inbox'>, row: Row | undefined): Promise<void> {
  if (!row?.audit?.recordAt) return;
  await post(main, { owner: row.audit.owner, id: row.sk }, [factsOf(row)]);
  const recorded = (now: Row) =>
    isDeepStrictEqual(factsOf(now), factsOf(row)) &&
    Object.assign(now, { audit: { ...now.audit, recordAt: undefined } });
  await changeRow(inbox, row, recorded);
}
