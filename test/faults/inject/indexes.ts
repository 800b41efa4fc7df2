import { INDEXES } from '../../../lambdas/contract/indexes.ts';
import type { Interceptor } from '../../../local/aws/front.ts';
import { awsJson } from '../../../local/aws/service.ts';
import type { Fate } from './fate.ts';
import { itemName } from './subjects.ts';

/** Far more than DynamoDB's usual fraction of a second, so that a lag can span two runs of the sweeper. */
const LONGEST_LAG_MS = 300_000;

/** A query of a global index misses entries that were just written, and shows some that were just moved or removed. */
export function lagIndexes(fate: Fate, now: () => number): Interceptor {
  const writtenAt = new Map<string, number>();
  const lastAnswers = new Map<string, object[]>();
  const isFresh = (entry) => writtenAt.get(itemName(entry)) > now() - LONGEST_LAG_MS;

  return async ({ service, action, input }, proceed) => {
    if (service !== 'dynamodb' || !fate.storming) return proceed();
    if (/^(Put|Update|Delete)Item$/.test(action)) writtenAt.set(itemName(input.Key ?? input.Item), now());
    const index = INDEXES[input.IndexName];
    const reply = await proceed();
    if (!index || index.partition === 'pk' || reply.status !== 200) return reply;

    const page = JSON.parse(String(reply.body));
    // The sweeper's query differs only in its horizon, which grows.
    const query = JSON.stringify(input, (name, value) => (name === 'N' ? undefined : value));
    const current = new Set(page.Items.map(itemName));
    const gone = (lastAnswers.get(query) ?? []).filter((entry) => !current.has(itemName(entry)));
    lastAnswers.set(query, page.Items);

    const lags = (kind, chance) => (entry) =>
      isFresh(entry) && fate.strike(`${input.IndexName} index of ${itemName(entry)}`, { [kind]: chance });
    const missing = page.Items.filter(lags('index entry missing', 0.25));
    const stale = page.LastEvaluatedKey ? [] : gone.filter(lags('index entry stale', 0.8)).slice(0, input.Limit);
    const order = ({ [index.sort]: { S, N } }) => S ?? Number(N);
    const direction = input.ScanIndexForward === false ? -1 : 1;
    const Items = [...page.Items.filter((entry) => !missing.includes(entry)), ...stale].sort(
      (a, b) => direction * (order(a) < order(b) ? -1 : 1),
    );
    return awsJson({ ...page, Items, Count: Items.length });
  };
}
