// An email's body, from its markup to its HTML and text. The slow steps work on markup, which has no values in it and
// is the same for most recipients, so each is done once.
import { LRUCache } from 'lru-cache';
import type { OutsideTemplates } from '../../../contract/templates.ts';
import { Problem } from '../../../platform/problem.ts';
import { fillHtml, fillPlainText, type HtmlPlan, planHtml } from '../../../scenes/escaping/html.ts';
import { withAutolinks } from '../../../scenes/escaping/markdown.ts';
import { slotFor } from '../../../scenes/escaping/markup.ts';
import { Captured } from '../../../scenes/liquid/values.ts';
import { layoutOf } from '../../../scenes/parts.ts';
import type { Rendering } from '../../../scenes/rendering.ts';
import { layoutVariables } from './layout-variables.ts';

type Email = OutsideTemplates['email'];

/** Gives a function that takes markup through one step, whose code is loaded when it is first needed. */
function cachedStep<T extends {}>(load: () => Promise<(markup: string) => T>) {
  const results = new LRUCache<string, T>({ maxSize: 2_000_000, sizeCalculation: (_, markup) => markup.length + 500 });
  return async (rendering: Rendering, field: string, markup: string): Promise<T> => {
    let result = results.get(markup);
    if (!result) {
      const work = await load();
      result = rendering.step(field, () => work(markup));
      results.set(markup, result);
    }
    return result;
  };
}

const markdownAsHtml = cachedStep(async () => (await import('./markdown.ts')).markdownToHtml);
const planned = cachedStep(async () => planHtml);
const plannedWithInlineCss = cachedStep(async () => {
  const { inlineCss } = await import('./inline-css.ts');
  return (page) => planHtml(inlineCss(page));
});
const plannedAsText = cachedStep(async () => {
  const { htmlToText } = await import('./text-part.ts');
  return (page): HtmlPlan => {
    const plan = planHtml(page);
    return { ...plan, markup: htmlToText(plan.markup) };
  };
});

/** The blanks keep a mail program from going on with the top of the page. */
const hidden = (preheader: string) =>
  `<div class="preheader" style="display:none;max-height:0;overflow:hidden;mso-hide:all">${preheader}${'&#847;&zwnj;&nbsp;'.repeat(40)}</div>`;
const firstParagraph = (html: string) =>
  /<p>(.{0,2000}?)<\/p>/s
    .exec(html)?.[1]
    ?.replace(/<br>/g, ' ')
    .replace(/<[^>]*>/g, '');

function withPreheader(page: string, preheader: string | undefined): string {
  const at = /<body\b[^>]{0,2000}>/i.exec(page);
  const end = at ? at.index + at[0].length : 0;
  return preheader ? page.slice(0, end) + hidden(preheader) + page.slice(end) : page;
}

export async function finishBody(
  { markdown, html, text, preheader, layout: _, ...email }: Email,
  rendering: Rendering,
  { onlyChecks }: { onlyChecks: boolean },
): Promise<Email> {
  const { template, slots } = rendering;
  if (template.markdown && template.html) {
    throw new Problem('invalid', 'invalid_template', `${rendering.placeOf('markdown')}: cannot go with html; keep one`);
  }
  const field = template.markdown ? 'markdown' : 'html';
  const name = layoutOf(template);
  const layout = name
    ? { name, ...rendering.layout(name), variables: layoutVariables(rendering, email.subject) }
    : undefined;
  const withContent = (content: unknown) => layout && { ...layout, variables: { ...layout.variables, content } };
  const inLayout = (part: string) =>
    layout?.text ? rendering.text(text ? 'text' : field, layout.text, 'text', withContent(part)) : part;
  if (!template[field]) return { ...email, text: text && inLayout(text) };

  // In Markdown, as in what is typed around it, a value's lines stay lines.
  if (markdown) for (const slot of slots) slot.lineBreaks = true;
  const body = markdown
    ? await markdownAsHtml(rendering, field, withAutolinks(rendering.withinLength(field, markdown), slots))
    : (html ?? '');
  const page = layout ? rendering.markup(field, layout.html, 'html', withContent(new Captured(body, body))) : body;
  const summary = preheader ? slotFor(slots, { text: preheader }) : markdown && firstParagraph(body);
  const plan = await (layout ? plannedWithInlineCss : planned)(rendering, field, withPreheader(page, summary));
  const finished = rendering.withinLength(
    field,
    rendering.step(field, () => fillHtml(plan, slots), false),
  );
  if (text) return { ...email, html: finished, text: inLayout(text) };
  // Of the text part only the layout can fail.
  if (onlyChecks) return { ...email, html: finished, text: inLayout('') };

  const textPlan = await plannedAsText(rendering, field, layout?.text ? body : page);
  return {
    ...email,
    html: finished,
    text: inLayout(rendering.step(field, () => fillPlainText(textPlan, slots), false)),
  };
}
