import type { Scene } from './catalog.ts';

/** A column's name without the case, spacing and punctuation that people vary. */
export const folded = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '');

/**
 * Gives a function that turns a list's row into template data. The column `Coupon Code` fills the scene's
 * `coupon_code` or `couponCode` as well. An empty cell gives nothing.
 */
export function columnReader(
  { templates, locales, parts, schema }: Pick<Scene, 'templates' | 'locales' | 'parts' | 'schema'>,
  columns: string[],
): (cells: string[]) => Record<string, string> {
  const markup = JSON.stringify([templates, locales, parts]).match(/(?<=\{\{|\{%|\$\{)[^{}]*/g) ?? [];
  const words = new Set(
    markup
      .join(' ')
      .replace(/\\[nrt]/g, ' ')
      .match(/[\p{L}_][\p{L}\p{M}\p{N}_-]*/gu),
  );
  for (const name of Object.keys(schema?.properties ?? {})) words.add(name);
  words.delete('user');
  const variables = Map.groupBy(words, folded);
  const names = columns.map((column) => [column, ...(variables.get(folded(column)) ?? [])]);
  return (cells) =>
    Object.fromEntries(cells.flatMap((cell, index) => (cell && names[index]?.map((name) => [name, cell])) || []));
}
