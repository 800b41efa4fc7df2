import { expr } from '../platform/expression.ts';
import { log } from '../platform/log.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import { jobRunner } from '../scheduler/runner.ts';
import type { Running } from '../tasks/task.ts';
import { closeStep } from './closing.ts';
import { exportStep } from './exports.ts';
import { type Notice, noticeKey } from './notice.ts';
import { remindStep } from './reminders.ts';
import { type Round, settled } from './round.ts';
import { spreadStep } from './spread.ts';

const STEPS = { spread: spreadStep, remind: remindStep, close: closeStep, export: exportStep };

export const runRound = jobRunner(async (services: Running, round: Round, { hops }) => {
  const notice = await services.main.get<Notice>(noticeKey(round.owner, round.notice));
  if (!notice || (round.kind === 'spread' && !notice.history.some(({ id }) => id === round.id))) {
    // Its call was refused, or broke off too early. A repeat of that call has given it another `rev`.
    await services.main.delete(round, expr`#rev = ${round.rev}`);
    return undefined;
  }
  const step = await orProblem(() => STEPS[round.kind](services, notice, round, hops + 1));
  // Such as a list that has expired: no later run could do better.
  if (step instanceof Problem) log('round_refused', { tenant: round.owner, id: round.notice, code: step.code });
  const progress = step instanceof Problem ? ({ done: true, audience: undefined } as const) : step;
  return { progress: settled(progress) };
});
