import { hash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { colorsOf } from '../../channels/email/body/layout-variables.ts';
import { brandOf, type Settings } from '../../directory/tenants.ts';
import type { PageWords } from './words.ts';

export type PageHtml = ReturnType<typeof html>;

/** Whose page it is, and in which language. A link that names no tenant has no `settings`. */
export interface PageLook {
  settings?: Settings;
  language: string;
  words: PageWords;
}

const STYLE = `
html { color-scheme: light dark; --paper: light-dark(#fff, #1c2128); --line: light-dark(#e5e7eb, #3a424d); --muted: light-dark(#4b5563, #aeb6c2) }
* { box-sizing: border-box }
body { max-width: 600px; margin: auto; padding: 0 12px; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; color: light-dark(#1f2937, #e6e9ee); background: light-dark(#f3f4f6, #111418) }
header { padding: 28px 20px 20px; font-size: 20px; font-weight: 700 }
header a { text-decoration: none }
img { display: block; max-width: 240px; object-fit: contain; border-radius: 4px; background: light-dark(#0000, #fff) }
main { padding: 24px 20px; border-top: 4px solid var(--brand, #888); border-radius: 8px; background: var(--paper) }
footer { padding: 20px; font-size: 13px; white-space: pre-line }
footer, small, summary { color: var(--muted) }
a { color: inherit }
h1 { margin: 0 0 16px; font-size: 24px; line-height: 1.3 }
fieldset { min-width: 0; margin: 0; padding: 16px 0; border: 0; border-top: 1px solid var(--line) }
legend { display: contents; font-weight: 600 }
details fieldset { padding: 8px 0 0 16px; border: 0 }
details legend { font-weight: 400 }
summary { margin-top: 8px; font-size: 14px; cursor: pointer }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 20px; margin: 8px 0 0 }
label { display: flex; align-items: center; gap: 8px; min-height: 28px; max-width: 100% }
[type=checkbox] { width: 18px; height: 18px; margin: 0; accent-color: var(--brand) }
button, select, [type=time] { min-width: 0; padding: 6px 12px; border: 1px solid #858b98; border-radius: 6px; font: inherit; color: inherit; background: var(--paper) }
button { cursor: pointer }
.primary { padding: 10px 24px; border-color: var(--brand); font-weight: 600; color: var(--on-brand); background: var(--brand) }
.outcome { justify-content: space-between; margin: 0 0 16px; padding: 10px 16px; border-radius: 6px; background: color-mix(in srgb, var(--brand) 12%, var(--paper)) }
[role=alert] { color: light-dark(#b91c1c, #ff9a9a) }
fieldset:has([name=quiet]:not(:checked)) .hours { display: none }
`;

function brandParts(settings: Settings) {
  const { id, name = id } = settings.tenant;
  const { logoUrl, url, address } = brandOf(settings);
  const { brand, onBrand } = colorsOf(settings);
  const mark = logoUrl ? html`<img src="${logoUrl}" alt="${name}" height="36">` : name;
  return {
    name,
    colors: `html { --brand: ${brand}; --on-brand: ${onBrand} }`,
    header: html`<header>${url ? html`<a href="${url}">${mark}</a>` : mark}</header>`,
    footer: address && html`<footer>${address}</footer>`,
  };
}

/** A whole page, which runs no script. Its URL is a credential, so it is neither kept nor told to the logo's host. */
export async function pageResponse({ settings, language, words }: PageLook, content: PageHtml, status = 200) {
  const { name, colors = '', header, footer } = settings ? brandParts(settings) : {};
  const style = STYLE + colors;
  const page = await html`<!doctype html>
<html lang="${language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<link rel="icon" href="data:,">
<title>${[words.title, name].filter(Boolean).join(' · ')}</title>
<style>${raw(style)}</style>
${header}<main>${content}</main>${footer}
</html>`;
  const policy = [
    "default-src 'none'",
    `style-src 'sha256-${hash('sha256', style, 'base64')}'`,
    'img-src https: http: data:',
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ];
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policy.join('; '),
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
  };
  return new Response(`${page}`, { status, headers });
}
