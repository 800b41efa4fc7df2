import { lazy } from '../../platform/aws.ts';
import type { Finish } from '../adapter.ts';
import { checkHeaders } from './headers.ts';

const body = lazy(() => import('./body/body.ts'));

export const finish: Finish<'email'> = async (fields, rendering, options) => {
  const { html, markdown, layout } = rendering.template;
  const email = checkHeaders(fields, rendering);
  return html || markdown || layout ? (await body()).finishBody(email, rendering, options) : email;
};
