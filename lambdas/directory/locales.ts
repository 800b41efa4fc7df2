import type { Tenant } from './tenants.ts';
import type { User } from './users.ts';

export const timezoneOf = (tenant: Tenant, user: Pick<User, 'timezone'>): string =>
  user.timezone ?? tenant.timezone ?? 'UTC';

const maximized = new Map<string, Intl.Locale>();
function inFull(tag: string): Intl.Locale {
  const full = maximized.get(tag) ?? new Intl.Locale(tag).maximize();
  if (maximized.size < 1000) maximized.set(tag, full);
  return full;
}

const isSameLanguage = (a: string, b: string) => inFull(a).language === inFull(b).language;
export const isWrittenAlike = (a: string, b: string) => isSameLanguage(a, b) && inFull(a).script === inFull(b).script;

/** 3 for the same place, 2 for a tag that names none, 1 for another place, and 0 for another script. */
function closeness(tag: string, wanted: string): number {
  const [given, full] = [inFull(tag), inFull(wanted)];
  if (given.script !== full.script) return 0;
  if (given.region === full.region) return 3;
  return /-([A-Z]{2}|\d{3})\b/.test(tag) ? 1 : 2;
}

/** The language that untranslated text is taken to be in: the tenant's, unless one of its translations is in that. */
export const assumedLocale = ({ locale }: Pick<Tenant, 'locale'>, translations: string[]): string | undefined =>
  locale && !translations.some((tag) => isSameLanguage(tag, locale) && closeness(tag, locale) >= 2)
    ? locale
    : undefined;

/** The best translation for a user. It gives undefined if none is better than the untranslated text, which is in `base`. */
export function localeFor(
  translations: string[],
  tenant: Pick<Tenant, 'locale'>,
  user: Pick<User, 'locale'>,
  base: string | null | undefined = assumedLocale(tenant, translations),
): string | undefined {
  const wanted = user.locale ?? tenant.locale;
  if (!wanted || !translations.length) return undefined;
  if (translations.includes(wanted)) return wanted;
  const [best] = [...(base ? [base] : []), ...translations.toSorted((a, b) => a.length - b.length)]
    .filter((tag) => isSameLanguage(tag, wanted))
    .sort((a, b) => closeness(b, wanted) - closeness(a, wanted));
  return best && translations.includes(best) ? best : undefined;
}
