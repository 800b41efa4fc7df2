// For Markdown that stays Markdown, as the inbox's does.
import { fill, fillMatches, hasPlaceholder, type Slot } from './markup.ts';
import { fillInText, fillUrl, percentEncoded, VALUE_OR_URL } from './url.ts';

/** Only where it would be syntax, since some programs show the Markdown as it is. */
const INLINE_SYNTAX = /[\\`*[\]<>~|]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|^\(|!$/gu;
const BLOCK_SYNTAX = /(?<=^[ \t]*)(?:#(?=#*(?:\s|$))|[-+](?=\s|$)|[-=](?=[-= \t]*$))|(?<=^[ \t]*\d{1,9})[.)](?=\s|$)/gm;

export const escapeMarkdown = (text: string) => text.replace(INLINE_SYNTAX, '\\$&').replace(BLOCK_SYNTAX, '\\$&');

const forLink = (text: string) => percentEncoded(text, /[\0- ()<>\\"]/g);

/** What goes before a value in `<{{ value }}>` to make its link. Only a web or an email address has one. */
const autolinkOf = (text: string) =>
  /^https?:\/\//i.test(text) ? '' : /^[\w.+-]+@[\w.-]+$/.test(text) ? 'mailto:' : undefined;

const PLACES = new RegExp(
  [
    /\\[!-/:-@[-`{-~]/,
    /^(?<fence>`{3,})(?<block>.*\n[\s\S]*?)^\k<fence>/,
    /(?<ticks>`+)(?<code>[^`\n]+)\k<ticks>/,
    /(?<=(?:\]\(|^\[[^\]\n]{1,200}\]:)[ \t]{0,9}<?)(?<link>(?:[^\s()<>]|\([^\s()]*\))+)/,
    /(?<!\]\([ \t]{0,9})<(?<bracketed>qzv\d+vzq)>/,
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

/** For Markdown that is turned into HTML while its values are still apart, and so cannot be seen to be addresses. */
export const withAutolinks = (markup: string, slots: Slot[]): string =>
  markup.replace(/(?<!\]\()<(qzv\d+vzq)>/g, (_, value: string) => {
    const scheme = autolinkOf(fill(value, slots, ({ text }) => text));
    return scheme === undefined ? `&lt;${value}&gt;` : `[${value}](${scheme}${value})`;
  });

export const fillMarkdown = (markup: string, slots: Slot[]): string =>
  fillMatches(markup, PLACES, ({ 0: whole, groups: { fence, block, ticks, code, link, bracketed } = {} }) => {
    if (!hasPlaceholder(whole)) return whole;
    if (link) return fillUrl(link, slots, forLink);
    if (bracketed)
      return fill(bracketed, slots, ({ text }) =>
        autolinkOf(text) === undefined ? escapeMarkdown(`<${text}>`) : `<${forLink(text)}>`,
      );
    if (!fence && !ticks) return fillInText(whole, slots, escapeMarkdown);
    const text = fill(block ?? code ?? '', slots, (slot) => slot.text);
    const closing = fenceFor(text, fence ?? ticks ?? '');
    if (fence) return closing + text + closing;
    const line = text.replace(/\s+/g, (blanks) => (/[\r\n]/.test(blanks) ? ' ' : blanks));
    return closing + (line.includes('`') ? ` ${line} ` : line || ' ') + closing;
  });
