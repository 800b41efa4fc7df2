import type { Scripted } from '../../../local/stand-ins/controls.ts';
import type { SentItem } from '../../../local/stand-ins/stand-in.ts';
import { among } from '../dice.ts';
import type { Journal } from '../journal.ts';
import type { Plan } from '../workload/plan.ts';
import { emailFateOf } from '../workload/stories.ts';
import type { Fate } from './fate.ts';
import { namesIn } from './subjects.ts';

const REFUSALS = ['unavailable', 'unavailable', 'retry', 'retry', 'provider_fault', 'bad_message'] as const;

/** Answers each send, and writes down those that are accepted. */
export function answerSends(fate: Fate, journal: Journal, { timeOuts, stories }: Plan) {
  function answer({ provider, subject, text, to }: SentItem): Scripted {
    const shown = subject ?? text;
    // A time-out takes eight real seconds, so the plan allows only a few.
    const doomed = fate.allows('provider time-out') && timeOuts.find((label) => shown.includes(label));
    if (doomed && fate.count(`sends ${doomed}`) === 1) {
      fate.record({ kind: 'provider time-out', subject: doomed, nth: 1 });
      return 'hang';
    }
    if (fate.allows('send unanswered') && emailFateOf(stories, { to }) === 'unanswered') return 'drop';
    const odds = { 'provider error': 0.15, 'send unanswered': 0.1 };
    const fault = fate.strike(`${provider} takes ${namesIn(`${shown} ${to}`)}`, odds);
    if (!fault) return 'ok';
    return fault.kind === 'send unanswered' ? 'drop' : among(REFUSALS, fate.degree(fault));
  }

  return (item: SentItem): Scripted => {
    const how = answer(item);
    if (how === 'ok' || how === 'hang' || how === 'drop') journal.add('sent', item);
    return how;
  };
}
