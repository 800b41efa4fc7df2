import type { Tenant } from './tenants.ts';
import type { User } from './users.ts';

export const timezoneOf = (tenant: Tenant, user: User): string => user.timezone ?? tenant.timezone ?? 'UTC';

/** The best of `available` for a user: the same tag, then the same language and script, then the same language. */
export function localeFor(available: string[], tenant: Tenant, user: Pick<User, 'locale'>): string | undefined {
  const wanted = user.locale ?? tenant.locale;
  if (!wanted || !available.length) return undefined;
  if (available.includes(wanted)) return wanted;
  const { language, script } = new Intl.Locale(wanted).maximize();
  const related = available
    .toSorted((a, b) => a.length - b.length)
    .map((tag) => ({ tag, full: new Intl.Locale(tag).maximize() }))
    .filter(({ full }) => full.language === language);
  return (related.find(({ full }) => full.script === script) ?? related[0])?.tag;
}
