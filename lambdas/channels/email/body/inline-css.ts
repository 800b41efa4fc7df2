import juice from 'juice/client';
import { overMemoryLimit } from '../../../scenes/liquid/limits.ts';

/** Any element can get a copy of all the CSS, and the copies are made too quickly for the time limit to stop them. */
const MAX_CSS_TIMES_ELEMENTS = 100_000_000;

export function inlineCss(page: string): string {
  const css = page.match(/<style\b.*?(?:<\/style|$)/gis)?.join('') ?? '';
  const elements = page.match(/<[a-z]/gi) ?? [];
  if (css.length * elements.length > MAX_CSS_TIMES_ELEMENTS) throw overMemoryLimit();
  // Variables that name each other would grow past any such estimate.
  return juice(page, { resolveCSSVariables: false });
}
