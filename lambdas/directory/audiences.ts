import { type Condition, isTime, type RuleAudience } from '../contract/audiences.ts';
import { DAY, iso } from '../platform/time.ts';
import type { User } from './users.ts';

type Value = string | number | boolean;
type Profile = Pick<User, 'attributes' | 'topics' | 'locale' | 'createdAt' | 'lastSeenAt'>;

/** Whether a rule takes in a user. It does not ask whether the user is active. */
export function matches(user: Profile, audience: RuleAudience, now = Date.now()): boolean {
  if ('all' in audience) return true;
  if ('topic' in audience) return user.topics?.includes(audience.topic) ?? false;
  return Object.entries(audience.where).every(([name, condition]) => holds(valuesOf(user, name), condition, now));
}

/** An attribute hides the built-in field of the same name. */
function valuesOf({ attributes = {}, locale, createdAt, lastSeenAt }: Profile, name: string): Value[] {
  if (Object.hasOwn(attributes, name)) return [attributes[name] ?? []].flat();
  if (name === 'createdAt') return [iso(createdAt)];
  if (name === 'lastSeenAt') return lastSeenAt === undefined ? [] : [iso(lastSeenAt)];
  // `zh` takes in `zh-CN`.
  return name === 'locale' && locale ? [locale, locale.replace(/-.*/, '')] : [];
}

function holds(values: Value[], condition: Condition, now: number): boolean {
  if (typeof condition !== 'object' || Array.isArray(condition)) return hasAny(values, condition);
  const { gte, lte, not, withinDays } = condition;
  if (not !== undefined && hasAny(values, not)) return false;
  if (gte === undefined && lte === undefined && withinDays === undefined) return true;
  return values.some(
    (value) =>
      (gte === undefined || compare(value, gte) >= 0) &&
      (lte === undefined || compare(value, lte) <= 0) &&
      (withinDays === undefined || compare(value, iso(now - withinDays * DAY)) >= 0),
  );
}

/** Systems disagree on whether a level is 3 or "3", so values are equal if they print alike. */
const hasAny = (values: Value[], wanted: Value | Value[]) =>
  [wanted].flat().some((each) => values.some((value) => String(value) === String(each)));

const isNumeric = (value: Value) => typeof value === 'number' || /^-?\d+(\.\d+)?$/.test(String(value));

/**
 * The bound says whether numbers, times or texts are compared. A value of another kind gives NaN, which fails every
 * test.
 */
function compare(value: Value, bound: string | number): number {
  if (isNumeric(bound)) return isNumeric(value) ? Number(value) - Number(bound) : Number.NaN;
  if (isTime(bound)) return isTime(value) ? Date.parse(value) - Date.parse(bound) : Number.NaN;
  return typeof value === 'string' ? Number(value > `${bound}`) - Number(value < `${bound}`) : Number.NaN;
}
