// A template first renders to markup: its own text, with a placeholder for each value. Markdown and HTML are parsed
// while the values are still apart, so no value can become syntax. Then each is escaped for the place where it stands.
import { MEMORY_LIMIT, overMemoryLimit } from '../liquid/limits.ts';

export interface Slot {
  text: string;
  /** As the template had it, so that an error can name it. */
  value?: unknown;
  urlEncoded?: boolean;
  lineBreaks?: boolean;
}

/** One word of small letters and digits, which every parser leaves as it is. */
export const PLACEHOLDER = /qzv(\d+)vzq/g;
export const placeholder = (index: number) => `qzv${index}vzq`;
export const hasPlaceholder = (markup: string) => markup.search(PLACEHOLDER) >= 0;

export const slotFor = (slots: Slot[], slot: Slot): string => placeholder(slots.push(slot) - 1);

/** Replaces each match of `pattern`, up to the memory limit: captured markup can repeat a long value many times. */
export function fillMatches(markup: string, pattern: RegExp, textOf: (match: RegExpExecArray) => string): string {
  let [text, from] = ['', 0];
  for (const match of markup.matchAll(pattern)) {
    text += markup.slice(from, match.index) + textOf(match);
    from = match.index + match[0].length;
    if (text.length > MEMORY_LIMIT) throw overMemoryLimit();
  }
  return text + markup.slice(from);
}

export const fill = <T>(markup: string, slots: T[], textOf: (slot: T) => string): string =>
  fillMatches(markup, PLACEHOLDER, ([whole, index]) => {
    const slot = slots[Number(index)];
    return slot === undefined ? whole : textOf(slot);
  });

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? '');
