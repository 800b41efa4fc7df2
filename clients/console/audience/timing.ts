// When a send happens, for the question before it and the word after it.
import { Cron } from 'croner';
import { formatTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

export type ConfirmedFact = [name: string, value: string | undefined];

const RUNS_SHOWN = 3;

export const isAhead = (time?: string | null): time is string => Date.parse(time ?? '') > Date.now();
export const timeOrNone = (time?: string | null) => (time ? formatTime(time) : undefined);
export const startOf = (time?: string | null) => (isAhead(time) ? formatTime(time) : t('Now'));

export const publishedOrScheduled = (time?: string) =>
  isAhead(time) ? t('Scheduled for {time}', { time: formatTime(time) }) : t('Published');

/** Few can read a cron expression, so its first runs are spelled out. */
export function repeatOf(cron: string, timezone: string, sendAt?: string, expiresAt?: string): ConfirmedFact[] {
  let runs: Date[] = [];
  try {
    const after = new Date(isAhead(sendAt) ? Date.parse(sendAt) - 1 : Date.now());
    runs = new Cron(cron, { timezone }).nextRuns(RUNS_SHOWN, after);
  } catch {
    // One that cannot be read has no runs, which is refused below.
  }
  runs = runs.filter((run) => !expiresAt || run < new Date(expiresAt));
  if (!runs.length || cron.split(/\s+/).length !== 5) {
    const cause = t('This must be a cron expression of five fields that comes round.');
    throw new Error(t('{subject}: {cause}', { subject: t('Repeat'), cause }));
  }
  const long = { dateStyle: 'full', timeStyle: 'short' } as const;
  return [
    [t('Repeat'), `${cron} (${timezone})`],
    [t('First runs'), runs.map((run) => formatTime(run.getTime(), long)).join('\n')],
  ];
}
