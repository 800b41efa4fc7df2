import { LiquidError } from 'liquidjs';
import { Problem } from '../platform/problem.ts';
import { pathsTo } from './data-path.ts';
import type { FieldRender } from './liquid/context.ts';
import { MissingValue, ValueFault } from './liquid/faults.ts';
import type { MessageToRender, Scopes } from './scope.ts';

interface FailedRender {
  message: MessageToRender;
  scopes: Scopes;
  /** Such as `locales.de.email.html`. */
  field: string;
  render?: Pick<FieldRender, 'missed' | 'inside'>;
}

/** Where a value came from. Several fields can hold the same text, so one that the template names is preferred. */
function nameOf(value: unknown, { message, scopes }: FailedRender, source: string): string | undefined {
  const paths = [...pathsTo(value, { data: message.data, user: scopes.user(), tenant: scopes.tenant() })];
  const words = new Set(source.match(/[\p{L}\p{N}_-]+/gu));
  const path = paths.find((each) => words.has(each.findLast((name) => !/^\d+$/.test(name)) ?? '')) ?? paths[0];
  return path?.join('.');
}

function missingName(failed: FailedRender, source: string, asWritten?: string): string {
  const { holder, name } = failed.render?.missed ?? {};
  if (holder === undefined) return `data.${name ?? asWritten}`;
  const above = nameOf(holder, failed, source);
  return above ? `${above}.${name}` : (asWritten ?? `${name}`).replace(/^(?!user\.)/, 'data.');
}

/** Makes of a failed render a problem that names the template's field and the data's path. */
export function explain(error: Error, failed: FailedRender): Problem {
  if (error instanceof Problem) return error;
  const { originalError: cause = error, token } = LiquidError.is(error) ? error : ({} as Partial<LiquidError>);
  const source = token?.getText().slice(0, 80) ?? '';
  const part = token && failed.render?.inside.at(-1);
  const place = part ? `${failed.field}, in the ${part}` : failed.field;
  // The sender knows nothing of the list that a digest puts its data in.
  const sent = (name: string) => (failed.message.scene.digest ? name.replace(/^data\.events\.\d+\./, 'data.') : name);

  const asWritten = /^undefined variable: (.*)/.exec(cause.message)?.[1];
  if (asWritten || (cause instanceof MissingValue && failed.render?.missed)) {
    const name = sent(missingName(failed, source, asWritten));
    if (name === 'data.unsubscribeUrl') {
      return new Problem('refused', 'render_failed', `${place}: unsubscribeUrl exists only in marketing email`);
    }
    if (name === 'data.preferencesUrl' && failed.message.standIns) {
      const advice = "if the data has a field of that name, put it in the scene's example";
      return new Problem('refused', 'render_failed', `${place}: preferencesUrl does not exist in the inbox; ${advice}`);
    }
    return new Problem('refused', 'missing_variable', `${name}: is required by ${place}`);
  }
  const name = cause instanceof ValueFault ? nameOf(cause.value, failed, source) : undefined;
  const complaint = cause instanceof MissingValue ? 'is given nothing to work on' : cause.message.slice(0, 200);
  const detail = name
    ? `${sent(name)}: ${complaint} (${[place, source].filter(Boolean).join(': ')})`
    : `${place}: ${[source, complaint].filter(Boolean).join(' ')}`;
  return new Problem('refused', 'render_failed', detail);
}
