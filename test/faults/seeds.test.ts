import pMap from 'p-map';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { THOROUGH } from '../support/depth.ts';
import { temporaryFolder } from '../support/folder.ts';
import { check } from './check/properties.ts';
import { KINDS } from './kinds.ts';
import { type Run, runSeed } from './run.ts';
import { TENANTS } from './workload/cast.ts';

const SEEDS = THOROUGH ? [1, 2, 3] : [1];
const ROUNDS = 3;
/** Matters only on a machine that is busy with other things. */
const PATIENCE_MS = 900_000;

const runs: Record<number, Run> = {};
const cleanups = [];

beforeAll(async () => {
  const run = async (seed) => {
    const folder = temporaryFolder((cleanup) => cleanups.push(cleanup));
    runs[seed] = await runSeed({
      seed,
      rounds: ROUNDS,
      tenants: THOROUGH ? TENANTS : TENANTS.slice(0, 2),
      folder,
      assembly: inject('assembly'),
    });
  };
  await pMap(SEEDS, run);
}, PATIENCE_MS);
afterAll(() => cleanups.map((cleanup) => cleanup()));

test.for(SEEDS)('under the faults of seed %i every promise holds', (seed) => {
  expect(runs[seed].violations, `npm run faults -- --seed ${seed} --rounds ${ROUNDS}`).toEqual([]);
});

test.runIf(THOROUGH)('between them the seeds inject every kind of fault', () => {
  const kinds = new Set(Object.values(runs).flatMap(({ faults }) => faults.map(({ kind }) => kind)));
  expect(KINDS.filter((kind) => !kinds.has(kind))).toEqual([]);
});

describe('the checker objects when the evidence is changed so that', () => {
  const inboxWith = ({ tenants }, text) =>
    tenants[0].inboxes.find(({ open }) => open.some(({ title }) => title.includes(text)));
  const itemWith = (evidence, text) => inboxWith(evidence, text).open.find(({ title }) => title.includes(text));

  const changes = {
    'an item is missing': ['lost', (evidence) => inboxWith(evidence, '/order').open.splice(0)],
    'a refused event is gone': ['lost', ({ tenants }) => tenants[0].refused.splice(0)],
    'an item is there twice': [
      'doubled',
      (evidence) => inboxWith(evidence, '/order').open.push(itemWith(evidence, '/order')),
    ],
    'providers got everything twice': ['sends', ({ sent }) => sent.push(...structuredClone(sent))],
    'providers got everything three times': ['copies', ({ sent }) => sent.push(...structuredClone([...sent, ...sent]))],
    'an email went out after its cancel': [
      'stopped',
      ({ ledger, sent, plan }) => {
        const at = new Date(ledger.restedAt[1] + 1).toISOString();
        sent.push({ to: `${plan.stories[0].key}-stopped@acme.example.com`, at });
      },
    ],
    'a stop took the wrong user too': ['stories', ({ tenants }) => tenants[0].stories[0].spared.pop()],
    'a backlog has lost an item': ['backlog', ({ tenants }) => tenants[0].crowd.push([])],
    'providers got nothing': ['sends', ({ sent }) => sent.splice(0)],
    'a lapsed item is shown': [
      'retention',
      (evidence) => evidence.tenants[0].pastRetention[0].open.push(itemWith(evidence, '/order')),
    ],
    'an open item is archived': [
      'undone',
      (evidence) => inboxWith(evidence, '/order').archived.push(itemWith(evidence, '/order')),
    ],
    'a count is one too high': ['badge', ({ tenants }) => tenants[0].inboxes[0].count.unread++],
    "a task's successes are one too many": ['totals', ({ tenants }) => tenants[0].broadcasts[0].view.succeeded++],
    'a notice has lost a recipient': [
      'totals',
      ({ tenants }) => tenants[0].broadcasts.find((each) => each.recipients?.length).recipients.pop(),
    ],
    'a digest lacks an event': [
      'digests',
      (evidence) => Object.assign(itemWith(evidence, '/likes'), { title: 'acme/likes' }),
    ],
    "an item has another tenant's text": [
      'tenants',
      (evidence) => Object.assign(itemWith(evidence, '/order'), { body: 'bolt.k000' }),
    ],
  };

  test.for(Object.keys(changes))('%s', (name) => {
    const [property, change] = changes[name];
    const evidence = structuredClone(runs[SEEDS[0]].evidence);
    change(evidence);
    expect(check(evidence).map((violation) => violation.property)).toContain(property);
  });
});
