// For Markdown that stays Markdown, as the inbox's does.
import { fill, fillMatches, hasPlaceholder, type Slot } from './markup.ts';
import { fillInText, fillUrl, percentEncoded, VALUE_OR_URL } from './url.ts';

/** Only where it would be syntax, since some programs show the Markdown as it is. */
const INLINE_SYNTAX = /[\\`*[\]<>~|]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|^\(|!$/gu;
const BLOCK_SYNTAX = /(?<=^[ \t]*)(?:#(?=#*(?:\s|$))|[-+](?=\s|$)|[-=](?=[-= \t]*$))|(?<=^[ \t]*\d{1,9})[.)](?=\s|$)/gm;

export const escapeMarkdown = (text: string) => text.replace(INLINE_SYNTAX, '\\$&').replace(BLOCK_SYNTAX, '\\$&');

const PLACES = new RegExp(
  [
    /\\[!-/:-@[-`{-~]/,
    /^(?<fence>`{3,})(?<block>.*\n[\s\S]*?)^\k<fence>/,
    /(?<ticks>`+)(?<code>[^`\n]+)\k<ticks>/,
    /(?<=\]\(|^\[[^\]\n]{1,200}\]: )(?<link>[^\s()]+)/,
    VALUE_OR_URL,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

/** A backslash means nothing in code, so the fence grows until no value can close it. */
function fenceFor(text: string, written: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return longest < written.length ? written : '`'.repeat(longest + 1);
}

export const fillMarkdown = (markup: string, slots: Slot[]): string =>
  fillMatches(markup, PLACES, ({ 0: whole, groups: { fence, block, ticks, code, link } = {} }) => {
    if (!hasPlaceholder(whole)) return whole;
    if (link) return fillUrl(link, slots, (text) => percentEncoded(text, /[\0- ()<>\\"]/g));
    if (!fence && !ticks) return fillInText(whole, slots, escapeMarkdown);
    const text = fill(block ?? code ?? '', slots, (slot) => slot.text);
    const closing = fenceFor(text, fence ?? ticks ?? '');
    if (fence) return closing + text + closing;
    const line = text.replace(/\s+/g, (blanks) => (/[\r\n]/.test(blanks) ? ' ' : blanks));
    return closing + (line.includes('`') ? ` ${line} ` : line || ' ') + closing;
  });
