import MarkdownIt from 'markdown-it';

// Lines inside a loop are often indented, which must not make code of them.
const markdown = new MarkdownIt({ html: true, breaks: true }).disable('code');

// By CommonMark's rule, `**Total:**5` is not bold, nor is much Chinese, which has no spaces. Here only a blank stops it.
markdown.inline.State = class extends markdown.inline.State {
  override scanDelims(start: number, canSplitWord: boolean) {
    const found = super.scanDelims(start, canSplitWord);
    if (this.src[start] !== '*' || found.length !== 2) return found;
    const [before, after] = [this.src.charAt(start - 1), this.src.charAt(start + 2)];
    return { ...found, can_open: /\S/.test(after), can_close: /\S/.test(before) };
  }
};

const LINK_ALONE = /^<p>(<a href="[^"]*"[^>]*>(?:(?!<a |<img |<\/a>).)+<\/a>)<\/p>$/gm;

/** A table, since Outlook pads nothing else. */
const BUTTON =
  '<table role="presentation" class="button" border="0" cellpadding="0" cellspacing="0"><tr><td>$1</td></tr></table>';

export const markdownToHtml = (source: string): string =>
  markdown
    .render(source)
    .replaceAll('<table>', '<table class="rows">')
    .replaceAll('<th>', '<th style="text-align:start">')
    .replace(LINK_ALONE, BUTTON);
