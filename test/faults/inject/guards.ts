import type { Interceptor, OutboundCall } from '../../../local/aws/front.ts';
import { awsJson } from '../../../local/aws/service.ts';

const unconditional =
  (applies: (input) => boolean): Interceptor =>
  (call: OutboundCall, proceed) => {
    const { input } = call;
    if (call.action === 'PutItem' && input.Item.deliveries && applies(input)) {
      call.rewrite({ TableName: input.TableName, Item: input.Item });
    }
    return proceed();
  };

/** Each takes away one thing that a promise rests on, to show that the checker notices. */
export const WITHOUT = {
  'first-write': unconditional(({ ConditionExpression }) => ConditionExpression.includes('attribute_not_exists')),
  claim: unconditional(({ Item }) => Item.deliveries.L.some(({ M }) => M.claim)),
  sweeper: async (call, proceed) => (call.input?.IndexName === 'due' ? awsJson({ Items: [] }) : proceed()),
  'second-key': async (call, proceed) =>
    call.action === 'PutItem' && /^(alias|cancelled)#/.test(call.input.Item.pk.S) ? awsJson({}) : proceed(),
  'unknown-outcome'(call, proceed) {
    if (call.action === 'PutItem')
      call.rewrite(JSON.parse(JSON.stringify(call.input).replaceAll('"unknown"', '"retry"')));
    return proceed();
  },
} satisfies Record<string, Interceptor>;

export type Guard = keyof typeof WITHOUT;
