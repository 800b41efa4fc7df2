import { isSafeLink } from '../../contract/fields.ts';
import { ValueFault } from '../liquid/faults.ts';
import { MEMORY_LIMIT, overMemoryLimit } from '../liquid/limits.ts';
import { STAND_IN } from '../liquid/values.ts';
import { fill, fillMatches, PLACEHOLDER, type Slot } from './markup.ts';

const IN_HOST = /^\s*(?:[a-z][a-z\d+.-]*:)?\/\/([^/?#]*)$/i;
const DOT_SEGMENT = /^[^?#]*?[^./\\?#][/\\]+(\.|%2e){1,2}([/\\?#]|$)|^\/(\.|%2e){1,2}([/\\?#]|$)/i;
const INLINE_IMAGE = /^\s*data:image\/[\w.+-]+[;,]/i;
/** No browser takes a longer one, an inline image aside. */
const MAX_START = 2048;

export const percentEncoded = (text: string, what: RegExp) =>
  text.replace(what, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

function inHost({ text, value }: Slot, host: string, after: string): string {
  const hostGoesOn = /^[\w.-]/.test(after);
  const isPartOfName = hostGoesOn || /[.:-]$/.test(host);
  // Otherwise it is the whole host, or else all that comes after it.
  const fits = isPartOfName ? /^[\p{L}\p{N}_.-]*$/u.test(text) : !host || /^([/?#]|$)/.test(text);
  if (fits || value === STAND_IN) return text;
  throw new ValueFault(value, "would change the link's host");
}

/** `followsBase` is for `{{ site }}{{ path }}`. */
function inUrl(slot: Slot, before: string, after: string, followsBase: boolean): string {
  const { text, urlEncoded } = slot;
  if (!before.trim() || INLINE_IMAGE.test(before)) return text;
  const host = IN_HOST.exec(before)?.[1];
  if (host !== undefined) return inHost(slot, host, after);
  if (urlEncoded || (followsBase && /^[/?#]/.test(text) && /\w$/.test(before))) return text;
  const encoded = percentEncoded(encodeURIComponent(text.toWellFormed()), /[!'()*]/g);
  return /^\s*(mailto|tel|sms):[^?]*$/i.test(before) ? encoded.replace(/%40|%2B/g, decodeURIComponent) : encoded;
}

/**
 * A value at the start is a URL in its own right. Anywhere else it is one segment or one parameter. `escapeValue` is
 * for the place where the URL itself stands.
 */
export function fillUrl(markup: string, slots: Slot[], escapeValue = (text: string) => text, isImage = false): string {
  const pieces = markup.split(PLACEHOLDER);
  const used: Slot[] = [];
  let url = pieces[0] ?? '';
  let escaped = url;
  for (let at = 1; at < pieces.length; at += 2) {
    const [slot = { text: '' }, after = ''] = [slots[Number(pieces[at])], pieces[at + 1]];
    const text = inUrl(slot, url.slice(0, MAX_START), after, at === 3 && !pieces[0]?.trim() && !pieces[2]);
    used.push(slot);
    url += text + after;
    escaped += escapeValue(text) + after;
    if (url.length > MEMORY_LIMIT) throw overMemoryLimit();
  }

  const start = url.trim().slice(0, MAX_START);
  if (!isSafeLink(url) && !(isImage && INLINE_IMAGE.test(url))) {
    throw new ValueFault(used[0]?.value, 'comes to an unsafe link, such as javascript: or data:');
  }
  if (start.startsWith('//') && /^\s*\/(?!\/)/.test(markup)) {
    throw new ValueFault(used[0]?.value, "would change the link's host");
  }
  // Browsers read %2e as a dot here, so there is no way to escape it.
  if (DOT_SEGMENT.test(start) && !DOT_SEGMENT.test(markup.slice(0, MAX_START))) {
    throw new ValueFault(used.find(({ text }) => /(^|\/)\.|%2e/i.test(text))?.value, "would change the link's path");
  }
  return escaped;
}

/** In running text: a placeholder, or a web address that has got as far as its path or query. Apps make links of those. */
export const VALUE_OR_URL = new RegExp(
  `(?:https?://[\\w.:-]{1,300}|qzv\\d+vzq)[/?][\\w.~:/?#@!$&*+;=%-]*|${PLACEHOLDER.source}`,
  'g',
);

/** Fills one match of `VALUE_OR_URL`. */
export function fillInText(markup: string, slots: Slot[], escapeValue: (text: string, slot?: Slot) => string): string {
  const isUrl = /[/?]/.test(markup) && /^https?:\/\//.test(fill(markup.slice(0, 20), slots, ({ text }) => text));
  return isUrl ? fillUrl(markup, slots, escapeValue) : fill(markup, slots, (slot) => escapeValue(slot.text, slot));
}

export const fillText = (markup: string, slots: Slot[]): string =>
  fillMatches(markup, VALUE_OR_URL, ([match]) => fillInText(match, slots, (text) => text));
