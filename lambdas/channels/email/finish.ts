import type { Finish } from '../adapter.ts';
import { checkHeaders } from './headers.ts';

export const finish: Finish<'email'> = async (fields, rendering, options) => {
  const { html, markdown, layout } = rendering.template;
  const email = checkHeaders(fields, rendering);
  return html || markdown || layout ? (await import('./body/body.ts')).finishBody(email, rendering, options) : email;
};
