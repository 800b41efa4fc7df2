import { appearance } from '../appearance.ts';
import { t } from './translate.ts';

const COMMON = 'en en-GB en-US zh-CN zh-HK zh-TW ar de es fr id it ja ko pt-BR ru th vi'.split(' ');

/** Such as "Chinese (Taiwan)", in the console's language. */
export const localeName = (tag: string) =>
  new Intl.DisplayNames(appearance.language, { type: 'language' }).of(tag) ?? tag;

export const commonLocales = () => COMMON.map((tag) => [tag, localeName(tag)] as const);

/** "Chinese" and "cn" are well-formed tags that no user has, so the tag must also name a known language. */
export function findLocale(typed: string): string | undefined {
  try {
    const { baseName, language } = new Intl.Locale(typed.trim().replaceAll('_', '-'));
    return new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(language) && baseName;
  } catch {
    return undefined;
  }
}

export function readLocale(typed: string): string {
  const tag = findLocale(typed);
  if (!tag) throw new Error(t('Use a language tag, such as en or zh-CN.'));
  return tag;
}
