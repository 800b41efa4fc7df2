import { Tokenizer } from 'htmlparser2';
import { ValueFault } from '../liquid/faults.ts';
import { escapeHtml, fill, fillMatches, hasPlaceholder, PLACEHOLDER, placeholder, type Slot } from './markup.ts';
import { fillInText, fillUrl, percentEncoded, VALUE_OR_URL } from './url.ts';

/** A stretch of HTML that holds values, as it goes into the page and as it reads in plain text. */
interface Hole {
  html(slots: Slot[]): string;
  text?(slots: Slot[]): string;
}

/** A page whose placeholders stand for its `holes`. It serves every message that renders to the same markup. */
export interface HtmlPlan {
  markup: string;
  holes: Hole[];
}

const LINKS = /^(href|action|formaction|cite|longdesc|ping|data|xlink:href)$/;
const IMAGES = /^(src|srcset|background|poster)$/;
const HARMLESS_CSS = /^(?:[\p{L}\p{N}\s_#%.,+!-]|(?<=rgba?|hsla?)\([\d\s.,%/]*\)|(['"])[\p{L}\p{N} -]*\1)*$/u;
const URL_OR_VALUE_IN_CSS = new RegExp(
  `(?<=url\\(\\s*(?:['"]|&quot;|&#39;)?)(?!&quot;|&#39;)[^\\s'"()]+|${PLACEHOLDER.source}`,
  'gi',
);

const hex = (character: string) => character.charCodeAt(0).toString(16);
const forScript = ({ text }: Slot) =>
  text.replace(/[\p{Cc}"'`\\<>&$(){};=/\u2028\u2029]/gu, (each) => `\\u${hex(each).padStart(4, '0')}`);
const forText = (text: string, slot?: Slot) =>
  slot?.lineBreaks ? escapeHtml(text).replace(/\r?\n/g, '<br>\n') : escapeHtml(text);

function fillCss(css: string, slots: Slot[], escapeValue = (text: string) => text): string {
  const forCss = ({ text }: Slot) =>
    escapeValue(HARMLESS_CSS.test(text) ? text : text.replace(/[\0-/:-@[-`{-\x7f]/g, (each) => `\\${hex(each)} `));
  const forUrl = (text: string) => escapeValue(percentEncoded(text, /[\0- "'()<>\\]/g));
  return fillMatches(css, URL_OR_VALUE_IN_CSS, ([match, index]) => {
    if (index) return fill(match, slots, forCss);
    return hasPlaceholder(match) ? fillUrl(match, slots, forUrl, true) : match;
  });
}

function attributeHole(name: string, value: string): Hole {
  if (name === 'srcset' && /\s/.test(value)) {
    // Each address in the list ends at a blank.
    const forList = (text: string) => escapeHtml(percentEncoded(text, /[\0- ]/g));
    return { html: (slots) => fillMatches(value, /[^\s,]\S*/g, ([url]) => fillUrl(url, slots, forList, true)) };
  }
  if (LINKS.test(name) || IMAGES.test(name)) {
    const isImage = IMAGES.test(name);
    return {
      html: (slots) => fillUrl(value, slots, escapeHtml, isImage),
      text: (slots) => fillUrl(value.replaceAll('&amp;', '&'), slots, undefined, isImage),
    };
  }
  if (name === 'style') return { html: (slots) => fillCss(value, slots, escapeHtml) };
  const escapeValue = /^(on|srcdoc$)/.test(name) ? forScript : ({ text }: Slot) => escapeHtml(text);
  return { html: (slots) => fill(value, slots, escapeValue), text: (slots) => fill(value, slots, ({ text }) => text) };
}

const textHole = (match: string): Hole => ({
  html: (slots) => fillInText(match, slots, forText),
  text: (slots) => fillInText(match.replaceAll('&amp;', '&'), slots, (text) => text),
});

/** Where a tag or an attribute has its name, as in `<h{{ level }}>`. */
const nameHole = (match: string): Hole => ({
  html: (slots) =>
    fill(match, slots, ({ text, value }) => {
      if (/^(?!on|href|src|style)[\w-]*$/i.test(text)) return text;
      throw new ValueFault(value, "stands among a tag's attributes: put it in an attribute's value, or use raw");
    }),
});

/** Finds the place of each placeholder. */
export function planHtml(written: string, holes: Hole[] = []): HtmlPlan {
  // `<{{ email }}>` is text, as in a mail header. No value names a tag.
  const html = written.replace(/<(?=\/?qzv\d)/g, '&lt;');
  const add = (hole: Hole) => placeholder(holes.push(hole) - 1);
  let [markup, from, element, attribute, valueAt] = ['', 0, '', '', [0, 0]];

  function replace(start: number, end: number, by: (piece: string) => string): void {
    const piece = html.slice(start, end);
    if (!hasPlaceholder(piece)) return;
    markup += html.slice(from, start).replace(PLACEHOLDER, (match) => add(nameHole(match))) + by(piece);
    from = end;
  }
  const inText = (text: string) =>
    text.replace(VALUE_OR_URL, (match) => (hasPlaceholder(match) ? add(textHole(match)) : match));
  const inElement = (text: string) => {
    if (element === 'style') return add({ html: (slots) => fillCss(text, slots) });
    return element === 'script' ? add({ html: (slots) => fill(text, slots, forScript) }) : inText(text);
  };
  // Outlook reads the HTML in its conditional comments.
  const inComment = (start: number, end: number, closing: number) =>
    replace(start, end - closing, (inner) => planHtml(inner, holes).markup);
  const nothing = () => undefined;

  const tokenizer = new Tokenizer(
    { decodeEntities: false },
    {
      onopentagname: (start, end) => (element = html.slice(start, end).toLowerCase()),
      onclosetag: () => (element = ''),
      onattribname: (start, end) => ([attribute, valueAt] = [html.slice(start, end).toLowerCase(), [0, 0]]),
      onattribdata: (start, end) => (valueAt = [start, end]),
      onattribend() {
        const [start = 0, end = 0] = valueAt;
        const quote = /["']/.test(html.charAt(start - 1)) ? '' : '"';
        replace(start, end, (value) => quote + add(attributeHole(attribute, value)) + quote);
      },
      ontext: (start, end) => replace(start, end, inElement),
      oncomment: inComment,
      oncdata: inComment,
      ...{ onattribentity: nothing, ontextentity: nothing, ondeclaration: nothing, onprocessinginstruction: nothing },
      ...{ onopentagend: nothing, onselfclosingtag: nothing, onend: nothing },
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return { markup: markup + html.slice(from).replace(PLACEHOLDER, (match) => add(nameHole(match))), holes };
}

export const fillHtml = ({ markup, holes }: HtmlPlan, slots: Slot[]): string =>
  fill(markup, holes, (hole) => hole.html(slots));

/** For a plan whose markup has been turned into plain text. */
export const fillPlainText = ({ markup, holes }: HtmlPlan, slots: Slot[]): string =>
  fill(markup, holes, (hole) => hole.text?.(slots) ?? '');
