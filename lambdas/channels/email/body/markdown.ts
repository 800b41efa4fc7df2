import MarkdownIt from 'markdown-it';

// Lines inside a loop are often indented, which must not make code of them.
const markdown = new MarkdownIt({ html: true, breaks: true }).disable('code');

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
