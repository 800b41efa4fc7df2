import { draw } from '../dice.ts';
import type { Fault, Journal } from '../journal.ts';
import type { Kind, Odds } from '../kinds.ts';

/** A subject is spared after this many occurrences, so all work gets through in the end. */
const OCCURRENCES = 8;

export type Fate = ReturnType<typeof createFate>;

/**
 * Decides faults from the seed, a subject such as "the sender's write of this row", and how often that subject
 * has come up. What else happened in between has no say.
 */
export function createFate(seed: number, journal: Journal, only?: Kind[]) {
  const seen = new Map<string, number>();
  const raise = (subject: string) => seen.set(subject, (seen.get(subject) ?? 0) + 1).get(subject);
  for (const subject of journal.read('subjects')) raise(subject);

  function count(subject: string): number {
    journal.add('subjects', subject);
    return raise(subject);
  }

  function foresee(subject: string, odds: Odds): Fault | undefined {
    if (!fate.storming || seen.get(subject) >= OCCURRENCES) return undefined;
    const nth = count(subject);
    let left = draw(seed, subject, nth);
    for (const [kind, chance] of Object.entries(odds) as [Kind, number][]) {
      left -= chance;
      if (left < 0) return fate.allows(kind) ? { kind, subject, nth } : undefined;
    }
    return undefined;
  }

  const fate = {
    storming: false,
    allows: (kind: Kind) => !only || only.includes(kind),
    count,
    /** Decides without recording, for a fault that may find no way to take effect. */
    foresee,
    record: (fault: Fault) => journal.add('faults', fault),
    /** Decides and records. A call with several subjects suffers the first fault that any of them draws. */
    strike(subjects: string | string[], odds: Odds): Fault | undefined {
      const fault = [subjects]
        .flat()
        .sort()
        .map((subject) => foresee(subject, odds))
        .find(Boolean);
      if (fault) fate.record(fault);
      return fault;
    },
    /** A number in [0, 1) that says how long, how far or in which way. */
    degree: ({ subject, nth }: Fault) => draw(seed, subject, nth, 'degree'),
  };
  return fate;
}
