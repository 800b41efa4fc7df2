import { globSync, readFileSync } from 'node:fs';

export const read = (path: string) => readFileSync(path, 'utf8');
export const PAGES = globSync(['*.md', 'docs/*.md']).sort();

const FENCE = /^ *```(\w*)\n(.*?)^ *```$/gms;

/** The code of a page's fenced blocks in one language. */
export const blocksOf = (page: string, language: string) =>
  [...read(page).matchAll(FENCE)].filter(([, tag]) => tag === language).map(([, , code]) => code);

export const proseOf = (page: string) => read(page).replace(FENCE, '');

/** The arguments of each `npx belfry` line in a page's shell blocks, with no quotes. */
export const commandsOf = (page: string) =>
  [
    ...blocksOf(page, 'sh')
      .join('')
      .matchAll(/^npx belfry (.*?)( +#.*)?$/gm),
  ].map(([, line]) => line.replaceAll("'", ''));
