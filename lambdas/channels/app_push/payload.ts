import { cutToFit } from '../providers/fit.ts';
import type { Outcome, Outgoing } from '../providers/provider.ts';
export interface Push {
  title?: string;
  body: string;
  data: Record<string, string>;
}

export const PUSH_TOO_LARGE: Outcome = { kind: 'bad_message', code: 'push_data_too_large' };

const CROWDED_TITLE_BYTES = 256;

/** Shortens a push's text until its payload fits. The id, link and data are for a program, and are never cut. */
export function fitPush(
  { content, notificationId }: Outgoing<'app_push'>,
  maxBytes: number,
  payload: (push: Push) => unknown,
) {
  const { title, body, link, data } = content;
  const push: Push = { title: title || undefined, body, data: { ...data, ...(link && { link }), notificationId } };
  const fits = (candidate: Push) => Buffer.byteLength(JSON.stringify(payload(candidate))) <= maxBytes;
  if (fits(push)) return push;
  push.title &&= cutToFit(push.title, (text) => Buffer.byteLength(text) <= CROWDED_TITLE_BYTES);
  push.body = cutToFit(body, (text) => fits({ ...push, body: text }));
  return fits(push) ? push : undefined;
}
