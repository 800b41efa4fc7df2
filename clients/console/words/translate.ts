import { appearance } from '../appearance.ts';
import { CHINESE } from './chinese.ts';
import { formatNumber } from './format.ts';

/** English text that has a translation. Any other text given to `t` is a type error. */
export type Phrase = keyof typeof CHINESE;

type Blanks<P> = P extends `${string}{${infer Name}}${infer Rest}` ? Name | Blanks<Rest> : never;
type BlankValues<P> = [Blanks<P>] extends [never] ? [] : [Record<Blanks<P>, string | number>];
export type PlainPhrase = { [P in Phrase]: [Blanks<P>] extends [never] ? P : never }[Phrase];

/** Fills each `{blank}`. A phrase written as `one|many` is chosen from by `count`. */
export function t<P extends Phrase>(phrase: P, ...[given]: BlankValues<P>): string {
  const values: Record<string, string | number> = given ?? {};
  const [one = '', many = one] = (appearance.language === 'en' ? phrase : CHINESE[phrase]).split('|');
  return (values.count === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = values[name] ?? '';
    return typeof value === 'number' ? formatNumber(value) : value;
  });
}
