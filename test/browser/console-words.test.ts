import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { AUDIT_ACTIONS } from '../../clients/console/words/audit-actions.ts';
import { CHINESE } from '../../clients/console/words/chinese.ts';
import { DESCRIPTORS } from '../../lambdas/contract/vocabulary.ts';
import { audited } from '../../lambdas/http/audited.ts';
import { adminRoutes } from '../../lambdas/http/routes.ts';

const channelPhrases = DESCRIPTORS.flatMap(({ address, template }) =>
  [address, ...Object.values(template)].flatMap(({ label, hint }) => (hint ? [label, hint] : [label])),
);

test("each of a channel's labels and hints has a translation", () => {
  expect(Object.keys(CHINESE)).toEqual(expect.arrayContaining(channelPhrases));
});

const blanksIn = (phrase: string) => new Set(phrase.match(/\{\w+\}/g));

test('each translation has the same blanks as its English', () => {
  for (const [english, chinese] of Object.entries(CHINESE))
    expect(blanksIn(chinese), english).toEqual(blanksIn(english));
});

test('no translation is left over from a phrase that has gone', () => {
  const files = globSync('clients/console/**/*.{ts,tsx}').filter((file) => !file.endsWith('chinese.ts'));
  const source = files.map((file) => readFileSync(file, 'utf8')).join();
  const isUsed = (phrase) =>
    channelPhrases.includes(phrase) || source.includes(`'${phrase}'`) || source.includes(`"${phrase}"`);
  expect(Object.keys(CHINESE).filter((phrase) => !isUsed(phrase))).toEqual([]);
});

test('each route that leaves an audit entry has words', () => {
  const actions = adminRoutes
    .filter((route) => audited(route) !== route)
    .map(({ method, path }) => `${method} ${path}`);
  expect(Object.keys(AUDIT_ACTIONS).sort()).toEqual(actions.sort());
});

test('each reason to skip or to wait has words', () => {
  const events = readFileSync('lambdas/notifications/delivery-state/events.ts', 'utf8');
  const reasons = [...events.matchAll(/^ {2}\| '(\w+)'/gm)].map(([, reason]) => reason);
  const words = ['terms', 'problems'].map((name) => readFileSync(`clients/console/words/${name}.ts`, 'utf8')).join();
  expect(reasons).toEqual(expect.arrayContaining(['opted_out', 'quiet_hours']));
  expect(reasons.filter((reason) => !words.includes(` ${reason}: `))).toEqual([]);
});
