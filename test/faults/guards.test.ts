import { expect, inject, test } from 'vitest';
import { THOROUGH } from '../support/depth.ts';
import { temporaryFolder } from '../support/folder.ts';
import { runSeed } from './run.ts';

const SMALL = { seed: 1, rounds: 3, tenants: ['acme'] };

const CASES = [
  { without: 'first-write', only: ['message duplicated'], property: 'sends', detail: /accepted \d, and \d are sent/ },
  { without: 'claim', only: ['message duplicated'], property: 'sends', detail: /accepted \d, and \d are sent/ },
  { without: 'second-key', only: [], property: 'stopped', detail: /after its stop/ },
  { without: 'unknown-outcome', only: ['send unanswered'], property: 'copies', detail: /\d+ times/ },
  { without: 'sweeper', only: ['message dropped'], property: 'lost', detail: /is still pending/ },
];

test.runIf(THOROUGH).concurrent.for(CASES)(
  'without the $without guard the checker fails',
  { timeout: 900_000 },
  async (each, { onTestFinished }) => {
    const { without, only, property, detail } = each;
    const folder = temporaryFolder(onTestFinished);
    const { violations } = await runSeed({ ...SMALL, folder, assembly: inject('assembly'), without, only });
    expect(violations).toContainEqual({ property, detail: expect.stringMatching(detail) });
  },
);
