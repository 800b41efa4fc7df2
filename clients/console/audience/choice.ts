import type { Audience, Condition, RuleAudience } from '../../../lambdas/contract/audiences.ts';
import { readList } from '../words/format.ts';
import { t } from '../words/translate.ts';

export interface AttributeRule {
  name: string;
  test: 'is' | 'not' | 'gte' | 'lte' | 'withinDays';
  value: string;
}

/** An audience as its fields hold it. What was typed for one kind survives a look at another. */
export interface AudienceChoice {
  kind: 'all' | 'where' | 'topic' | 'users' | 'list';
  rules: AttributeRule[];
  topic: string;
  users: string;
  /** The id of a list that is ready. */
  list?: string;
}

export const BLANK_RULE: AttributeRule = { name: '', test: 'is', value: '' };
export const EVERYONE: AudienceChoice = { kind: 'all', rules: [BLANK_RULE], topic: '', users: '' };

/** A form cannot know whether an attribute holds 5 or "5", so both are matched. */
function spellings(typed: string): (string | number | boolean)[] {
  if (typed === 'true' || typed === 'false') return [typed, typed === 'true'];
  return String(Number(typed)) === typed && Number.isFinite(Number(typed)) ? [typed, Number(typed)] : [typed];
}

function conditionOf(name: string, rules: AttributeRule[]): Condition {
  const tests = new Map(rules.map(({ test, value }) => [test, value.trim()]));
  if (tests.size < rules.length || (tests.has('is') && tests.size > 1))
    throw new Error(t('The conditions on {name} overlap. Put its values in one, with commas between them.', { name }));
  const values = (typed: string) => readList(typed).flatMap(spellings);
  const is = tests.get('is');
  if (is !== undefined) return values(is);
  return Object.fromEntries(
    [...tests].map(([test, typed]) => [
      test,
      test === 'not' ? values(typed) : /^-?\d+(\.\d+)?$/.test(typed) ? Number(typed) : typed,
    ]),
  );
}

/** Ids between line ends, tabs, commas or semicolons. One that holds such a sign goes in double quotes. */
const readIds = (typed: string) =>
  [...typed.matchAll(/ *"([^"\n]+)"|[^\n\t,，、;；]+/g)].map(([bare, quoted]) => quoted ?? bare.trim()).filter(Boolean);

export function audienceOf({ kind, rules, topic, users, list }: AudienceChoice): Audience {
  switch (kind) {
    case 'all':
      return { all: true };
    case 'topic':
      return { topic: topic.trim() };
    case 'users':
      return { users: readIds(users) };
    case 'where': {
      const names = new Set(rules.map(({ name }) => name.trim()));
      const on = (name: string) => rules.filter((rule) => rule.name.trim() === name);
      return { where: Object.fromEntries([...names].map((name) => [name, conditionOf(name, on(name))])) };
    }
    case 'list':
      if (!list) throw new Error(t('Upload a list first, and wait until it has been read.'));
      return { list };
  }
}

export const TESTS = {
  is: 'is',
  not: 'is not',
  gte: 'is at least',
  lte: 'is at most',
  withinDays: 'is within (days)',
} as const;

const rulesOf = (where: Record<string, Condition>): AttributeRule[] =>
  Object.entries(where).flatMap(([name, condition]) =>
    Object.entries(typeof condition === 'object' && !Array.isArray(condition) ? condition : { is: condition }).map(
      ([test, value]) => ({
        name,
        test: test as AttributeRule['test'],
        value: [...new Set([value].flat().map(String))].join(', '),
      }),
    ),
  );

/** The fields for an audience that has been saved. */
export function choiceOf(audience: RuleAudience): AudienceChoice {
  if ('topic' in audience) return { ...EVERYONE, kind: 'topic', topic: audience.topic };
  return 'where' in audience ? { ...EVERYONE, kind: 'where', rules: rulesOf(audience.where) } : EVERYONE;
}

export function describeAudience(given: object): string {
  const audience = given as Audience;
  if ('all' in audience) return t('Everyone');
  if ('topic' in audience) return t('Topic {name}', { name: audience.topic });
  if ('users' in audience) return t('Named users');
  if ('list' in audience) return t('Uploaded list');
  return rulesOf(audience.where)
    .map(({ name, test, value }) => `${name} ${t(TESTS[test])} ${value}`)
    .join('; ');
}
