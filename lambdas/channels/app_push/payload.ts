import type { OutsideTemplates } from '../../contract/templates.ts';
import { cutToFit } from '../providers/fit.ts';
import type { Outcome } from '../providers/provider.ts';
export interface Push {
  title?: string;
  body: string;
  data: Record<string, string>;
}

export const PUSH_TOO_LARGE: Outcome = { kind: 'bad_message', code: 'push_data_too_large' };

const CROWDED_TITLE_BYTES = 256;

/** Shortens a push's text until its payload fits. The link and data are for a program to read, and are never cut. */
export function fitPush(content: OutsideTemplates['app_push'], maxBytes: number, payload: (push: Push) => unknown) {
  const { title, body, link, data } = content;
  const push: Push = { title: title || undefined, body, data: { ...data, ...(link && { link }) } };
  const fits = (candidate: Push) => Buffer.byteLength(JSON.stringify(payload(candidate))) <= maxBytes;
  if (fits(push)) return push;
  push.title &&= cutToFit(push.title, (text) => Buffer.byteLength(text) <= CROWDED_TITLE_BYTES);
  push.body = cutToFit(body, (text) => fits({ ...push, body: text }));
  return fits(push) ? push : undefined;
}
