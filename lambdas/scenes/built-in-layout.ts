import type { Layout } from '../contract/parts.ts';

const FONT = "-apple-system, 'Segoe UI', Roboto, 'PingFang SC', 'Microsoft YaHei', Helvetica, Arial, sans-serif";

/**
 * Tables, because Outlook for Windows lays out with Word's engine. It knows no max-width either, so a comment that only
 * it reads gives it a fixed one. The first style sheet is inlined, and the one marked `data-embed` stays as it is.
 */
const html = `<!DOCTYPE html>
<html lang="{{ language }}" dir="{{ direction }}" xmlns:o="urn:schemas-microsoft-com:office:office">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="supported-color-schemes" content="light dark">
<meta name="x-apple-disable-message-reformatting">
<title>{{ subject }}</title>
<!--[if mso]>
<xml><o:OfficeDocumentSettings><o:PixelsPerInch>96</o:PixelsPerInch></o:OfficeDocumentSettings></xml>
<style>td, th, p, a, h1, h2, h3 { font-family: 'Segoe UI', Arial, sans-serif !important }</style>
<![endif]-->
<style>
body { margin: 0; padding: 0; background-color: #f3f4f6; -webkit-text-size-adjust: 100% }
.page { background-color: #f3f4f6 }
.brand, .card, .footer { font-family: ${FONT}; word-break: break-word }
.brand { padding: 28px 32px 20px; font-size: 20px; font-weight: 700; color: #111827 }
.brand a { color: #111827; text-decoration: none }
.logo { display: block; border: 0; max-width: 240px; object-fit: contain }
.card { padding: 32px 32px 16px; background-color: #ffffff; border-top: 4px solid {{ colors.brand }}; border-radius: 8px; font-size: 16px; line-height: 24px; color: #1f2937 }
.card h1 { margin: 0 0 16px; font-size: 24px; line-height: 32px }
.card h2 { margin: 24px 0 12px; font-size: 20px; line-height: 28px }
.card h3 { margin: 20px 0 8px; font-size: 16px }
.card p, .card ul, .card ol { margin: 0 0 16px }
.card a { color: {{ colors.link }} }
.card img { max-width: 100%; height: auto; border: 0 }
.card hr { margin: 24px 0; border: 0; border-top: 1px solid #e5e7eb }
.card blockquote { margin: 0 0 16px; padding: 0 16px; border-{% if direction == 'rtl' %}right{% else %}left{% endif %}: 3px solid #d1d5db }
.card code { padding: 2px 4px; background-color: #f3f4f6; border-radius: 4px; font-family: Consolas, Menlo, monospace }
.card pre { margin: 0 0 16px; white-space: pre-wrap }
.rows { width: 100%; margin: 0 0 24px; border-collapse: collapse }
.rows th, .rows td { padding: 8px 6px; border-bottom: 1px solid #e5e7eb; vertical-align: top }
.rows [style*=right] { word-break: normal }
.rows th { font-size: 14px; color: #4b5563 }
.button { margin: 8px 0 24px }
.button td { background-color: {{ colors.brand }}; border-radius: 6px; mso-padding-alt: 12px 24px }
.card .button a { display: inline-block; padding: 12px 24px; mso-padding-alt: 0; font-weight: 600; color: {{ colors.onBrand }}; text-decoration: none }
.footer { padding: 20px 32px 32px; font-size: 13px; line-height: 20px; color: #4b5563 }
.footer a { color: #4b5563 }
</style>
<style data-embed>
@media (max-width: 620px) {
  .brand, .card, .footer { padding-left: 16px !important; padding-right: 16px !important }
  .card { border-radius: 0 !important }
  .rows { font-size: 14px !important }
}
@media (prefers-color-scheme: dark) {
  body, .page { background-color: #111418 !important }
  .card { background-color: #1c2128 !important; color: #e6e9ee !important }
  .brand, .brand a { color: #f3f4f6 !important }
  .logo { background-color: #ffffff; color: #111827; padding: 6px; border-radius: 6px }
  .card p a, .card li a, .card h1 a, .card h2 a, .card h3 a, .rows a { color: #9ec5ff !important }
  .card code { background-color: #2d333b !important }
  .card hr, .card blockquote, .rows th, .rows td { border-color: #3a424d !important }
  .rows th, .footer, .footer a { color: #aeb6c2 !important }
}
</style>
</head>
<body>
<table role="presentation" class="page" width="100%" border="0" cellpadding="0" cellspacing="0"><tr><td align="center">
<!--[if mso]><table role="presentation" width="600" border="0" cellpadding="0" cellspacing="0"><tr><td><![endif]-->
<table role="presentation" width="100%" border="0" cellpadding="0" cellspacing="0" dir="{{ direction }}" style="max-width: 600px; table-layout: fixed">
<tr><td class="brand">
{%- if tenant.brand.url %}<a href="{{ tenant.brand.url }}">{% endif -%}
{%- if tenant.brand.logoUrl %}<img class="logo" src="{{ tenant.brand.logoUrl }}" alt="{{ tenant.name }}" height="36">
{%- else %}{{ tenant.name }}{% endif -%}
{%- if tenant.brand.url %}</a>{% endif -%}
</td></tr>
<tr><td class="card">
{{ content }}
</td></tr>
<tr><td class="footer">
{{ tenant.name }}
{%- if tenant.brand.address %}<br><span dir="auto">{{ tenant.brand.address | newline_to_br }}</span>{% endif %}
{%- if unsubscribeUrl %}<br><a href="{{ unsubscribeUrl }}">{{ unsubscribeLabel }}</a>{% endif %}
</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>
`;

const text = `{{ content }}

{{ tenant.name }}
{%- if tenant.brand.address %}
{{ tenant.brand.address }}{% endif %}
{%- if unsubscribeUrl %}
{{ unsubscribeLabel }}: {{ unsubscribeUrl }}{% endif %}`;

export const BUILT_IN_LAYOUT: Layout = { html, text };
