import type { Audience } from '../contract/audiences.ts';
import type { Needs } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { DAY, epochSeconds } from '../platform/time.ts';
import { type LeasedJob, startJob } from '../scheduler/leased-jobs.ts';
import type { AuditFile } from './audit-file.ts';
import type { Notice, NoticeChannels } from './notice.ts';
import type { RecipientCursor } from './recipients.ts';

/** One pass over a notice's recipients, or over all tenants, made in steps that can each be repeated. */
export interface Round extends LeasedJob {
  kind: 'spread' | 'remind' | 'close' | 'export';
  id: string;
  owner: string;
  notice: string;
  by: string;
  beginsAt: number;
  done?: true;
  /** How far it has come. */
  tenant?: string;
  place?: RecipientCursor;
  file?: AuditFile;
  /** Of a send, and of a reminder. */
  audience?: Audience;
  channels?: NoticeChannels;
}

/** What a step achieved, and when the next may start if not at once. */
export type Progress = Partial<Pick<Round, 'done' | 'tenant' | 'place' | 'file' | 'at' | 'audience'>>;

export const roundKey = ({ owner, sk }: Notice, kind: Round['kind'], id: string): Key => ({
  pk: `round#${owner}#${sk}`,
  sk: `${kind}#${id}`,
});

export function newRound(notice: Notice, kind: Round['kind'], id: string, by: string, at = Date.now()): Round {
  const { owner, sk } = notice;
  return { ...roundKey(notice, kind, id), kind, id, by, owner, notice: sk, lane: 'system', beginsAt: at, at };
}

/** A finished round is kept a day less than the bucket keeps an export. */
export const settled = (progress: Progress): Partial<Round> =>
  progress.done
    ? { ...progress, at: undefined, ttl: epochSeconds(Date.now() + 6 * DAY) }
    : { at: Date.now(), ...progress };

/** Starting a round again changes nothing. */
export const startRound = (services: Needs<'main' | 'queues'>, round: Round) =>
  startJob(services, round, { hops: 1, prompt: true });
