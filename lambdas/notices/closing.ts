import pMap from 'p-map';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { mendLedger } from '../inbox/ledger.ts';
import type { Dispatching } from '../notifications/dispatch.ts';
import { taskKey } from '../notifications/task-state.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { LEASE } from '../scheduler/due.ts';
import type { Task } from '../tasks/task.ts';
import { standingOf } from '../tasks/view.ts';
import { archivePath, RECIPIENTS, sealArchive } from './archive.ts';
import { extendFile, NEW_FILE } from './audit-file.ts';
import { ledgerOf, type Notice } from './notice.ts';
import { START } from './recipients.ts';
import { newRound, type Progress, type Round, startRound } from './round.ts';
import { visitUnacknowledged } from './visit.ts';

type Closing = Dispatching & Needs<'main' | 'inbox' | 'files'>;

/** The round is stored first, so that no crash leaves a notice closing with nothing to finish the job. */
export async function closeNotice(services: Needs<'main' | 'queues'>, notice: Notice, by: string): Promise<Notice> {
  if (notice.status !== 'open') return notice;
  const round = newRound(notice, 'close', 'close', by);
  await startRound(services, round);
  return beginClosing(services, notice, round);
}

async function beginClosing({ main }: Needs<'main'>, notice: Notice, { id, by }: Round): Promise<Notice> {
  const entry = { id, action: 'closed', at: Date.now(), by } as const;
  const { item } = await main.change<Notice>(notice, (now) =>
    now?.status === 'open' ? { ...now, status: 'closing', history: [...now.history, entry] } : undefined,
  );
  return item ?? notice;
}

/**
 * Each notification is closed before the archive is written, so no acknowledgement can succeed and be missing from it.
 */
export async function closeStep(services: Closing, stored: Notice, round: Round, hops: number): Promise<Progress> {
  const { main } = services;
  if (stored.status === 'closed') return { done: true };
  const notice = await beginClosing(services, stored, round);
  if (notice.closedAt) {
    const file = await extendFile(services, notice, archivePath(notice, RECIPIENTS), round.file ?? NEW_FILE);
    if (file.next) return { file };
    await sealArchive(services, notice, file);
    return { done: true };
  }
  // No batch starts on a notice that is closing, but one that had started may still be writing notifications.
  const quietAt = (notice.history.at(-1)?.at ?? 0) + LEASE;
  if (quietAt > Date.now() && (await maySend(main, notice))) return { at: quietAt };

  if (!round.place) await mendLedger(main, ledgerOf(notice));
  const walk = { from: round.place ?? START, thorough: true, hops };
  // The notice becomes an ordinary item, which can be cleared and which lapses.
  const progress = await visitUnacknowledged(services, notice, walk, (notification, writer) =>
    writer.change(notification, { type: 'inbox', event: { type: 'close' } }),
  );
  if (!progress.place) await main.change<Notice>(notice, (now) => now && { ...now, closedAt: Date.now() });
  return progress;
}

async function maySend(main: Table, { owner, history }: Notice): Promise<boolean> {
  if (owner === ALL_TENANTS) return true;
  const tasks = await main.getAll<Task>(history.flatMap(({ taskId }) => (taskId ? taskKey(owner, taskId) : [])));
  const standings = await pMap(tasks, (task) => standingOf(main, task), { concurrency: 8 });
  return standings.some(({ status }) => !['success', 'partial_success', 'failed', 'cancelled'].includes(status));
}
