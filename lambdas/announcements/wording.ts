import type { Wording } from '../contract/announcements.ts';
import { invalid, Problem } from '../platform/problem.ts';

/** With its audience and every locale. It leaves room in an item for what is stored beside it. */
const MAX_BYTES = 200_000;

export function checkWording(wording: Wording): void {
  if (Buffer.byteLength(JSON.stringify(wording)) > MAX_BYTES) {
    throw new Problem(
      'too_large',
      'too_large',
      `body: with its locales and its audience, must fit in ${MAX_BYTES} bytes`,
    );
  }
  if (wording.contentType !== 'json') return;
  const translations = Object.entries(wording.locales ?? {}).map(([tag, { body }]) => [`locales.${tag}.body`, body]);
  for (const [field, body = ''] of [['body', wording.body], ...translations]) {
    try {
      JSON.parse(body);
    } catch {
      throw invalid(`${field}: is not valid JSON, which contentType says it is`);
    }
  }
}

export function wordingIn({ title, body, contentType, link, category, priority, banner, locales }: Wording): Wording {
  return { title, body, contentType, link, category, priority, banner, locales };
}

/** What the inbox shows to readers of one of the wording's locales, or by default. */
export function shownIn(wording: Wording, locale: string | undefined) {
  const { title, body, link, contentType = 'text', priority = 'normal', banner } = wording;
  return { title, body, link, ...(locale && wording.locales?.[locale]), contentType, priority, banner };
}
