import { claimChore, finishChore } from '../../platform/chores.ts';
import type { Key } from '../../platform/table.ts';
import type { Running } from '../task.ts';
import { closeStep } from './closing.ts';
import { exportStep } from './exports.ts';
import { loadNotice } from './notice.ts';
import { remindStep } from './reminders.ts';
import { type Round, settled } from './round.ts';
import { spreadStep } from './sending.ts';

const STEPS = { spread: spreadStep, remind: remindStep, close: closeStep, export: exportStep };

export async function runRound(services: Running, key: Key, hops: number): Promise<void> {
  const { chore: round } = (await claimChore<Round>(services.main, key)) ?? {};
  if (!round) return;
  const notice = await loadNotice(services.main, round.owner, round.notice);
  const progress = await STEPS[round.kind](services, notice, round, hops + 1);
  await finishChore(services, round, () => settled(progress), { hops: hops + 1 });
}
