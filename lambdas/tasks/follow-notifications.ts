import { TASK_PAUSED } from '../delivery/task-state.ts';
import { takeBack } from '../notifications/cancel.ts';
import { cancelDeliveries, restart } from '../notifications/delivery-state/attempts.ts';
import { waitUntil } from '../notifications/delivery-state/chain.ts';
import { type Row, statusOf } from '../notifications/notification.ts';
import { stepsOf } from '../notifications/steps.ts';
import { changeRow } from '../notifications/store.ts';
import { HORIZON } from '../scheduler/due.ts';
import { isFinal, isUnwritten, skipped } from './batch.ts';
import { type Entry, forEachEntry, keyFor, type Run, resultOf } from './batch-run.ts';

/** Reads the rows that these recipients may already have, and carries out the task's orders on them. */
export async function followRows(run: Run, entries: Entry[]): Promise<void> {
  const { services, task, batch } = run;
  const found = await Promise.all(
    entries.map(async (entry) => ({ entry, row: await services.inbox.get<Row>(keyFor(run, entry.recipient.user)) })),
  );
  await forEachEntry(run, found, async ({ entry, row }) => {
    if (row?.task?.id === task.id && row.task.batch === batch.number) await follow(run, entry, row);
    else if (row && !isFinal(entry.result)) entry.result = skipped(row.ended === 'cancelled' ? row.ended : 'duplicate');
    else if (entry.result.state === 'sending') entry.result = skipped('removed');
  });
}

async function follow(run: Run, entry: Entry, found: Row): Promise<void> {
  const { result } = entry;
  entry.row = found;
  const written = await changeRow(run.services.inbox, found, (row) => obey(run, entry, row), { by: 'writer' });
  entry.row = written?.row ?? found;
  if (!isFinal(result)) entry.next = resultOf(entry.row);
  if (written) run.writes.push(written);
  // The run that wrote it may have ended before it could queue its deliveries.
  else if (isUnwritten(result))
    run.writes.push({ row: found, signal: pendingSignal(found, result.state === 'waiting') });
}

/** Gives false if the row needs no change. */
function obey({ task }: Run, { result }: Entry, row: Row): boolean {
  if (task.halt === 'recalled') return takeBack(row);
  if (task.halt === 'cancelled') {
    if (statusOf(row) !== 'pending') return false;
    cancelDeliveries(row);
    return true;
  }
  if (result.state === 'again' && restart(row)) return true;
  const held = row.deliveries.filter(({ status, reason }) => status === 'pending' && reason === TASK_PAUSED);
  if (task.halt || !held.length) return false;
  for (const delivery of held) waitUntil(delivery, Date.now());
  return true;
}

function pendingSignal(row: Row, alert: boolean): string {
  const steps = stepsOf(row).filter(({ at }) => at <= Date.now() + HORIZON);
  return [...(alert && row.inbox ? ['changed'] : []), ...steps.map(({ name }) => name)].join(' ');
}
