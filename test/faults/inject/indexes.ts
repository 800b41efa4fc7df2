import { INDEXES } from '../../../lambdas/contract/indexes.ts';
import type { Interceptor } from '../../../local/aws/front.ts';
import { awsJson } from '../../../local/aws/service.ts';
import type { Fate } from './fate.ts';
import { itemName } from './subjects.ts';

/** Far more than DynamoDB's usual fraction of a second, so that a lag can span two runs of the sweeper. */
const LONGEST_LAG_MS = 300_000;
const GLOBAL = Object.entries(INDEXES).filter(([, { partition }]) => partition !== 'pk');

/** A query of a global index misses entries that were just written, and shows some that were just moved or removed. */
export function lagIndexes(fate: Fate, now: () => number): Interceptor {
  const writtenAt = new Map<string, number>();
  /** The last entry that each item had in each partition of an index, whether or not it is still there. */
  const partitions = new Map<string, Map<string, object>>();
  const entriesIn = (table: string, index: string, { S }) => {
    const name = `${table} ${index} ${S}`;
    return partitions.get(name) ?? partitions.set(name, new Map()).get(name);
  };

  function noteWrite({ TableName, Key, Item = Key }): void {
    writtenAt.set(itemName(Item), now());
    for (const [index, { partition, sort }] of GLOBAL.filter(([, { partition }]) => Item[partition])) {
      const entry = { pk: Item.pk, sk: Item.sk, [partition]: Item[partition], [sort]: Item[sort] };
      entriesIn(TableName, index, Item[partition]).set(itemName(Item), entry);
    }
  }

  function lag({ TableName, IndexName, ExclusiveStartKey, ExpressionAttributeValues, ScanIndexForward }, page) {
    const order = ({ [INDEXES[IndexName].sort]: { S, N } }) => S ?? Number(N);
    const lags = (kind) => (entry) =>
      writtenAt.get(itemName(entry)) > now() - LONGEST_LAG_MS &&
      fate.strike(`${IndexName} index of ${itemName(entry)}`, { [kind]: 0.25 });

    // Old entries are added only where the range is plain: a whole partition, or all that is due by a time.
    const [partition, bound = { N: Infinity }] = Object.values(ExpressionAttributeValues);
    const plain = bound.N && !ExclusiveStartKey && !page.LastEvaluatedKey;
    const current = new Set(page.Items.map(itemName));
    const former = plain ? [...entriesIn(TableName, IndexName, partition).values()] : [];
    const gone = former.filter((entry) => !current.has(itemName(entry)) && !(order(entry) > Number(bound.N)));

    const missing = page.Items.filter(lags('index entry missing'));
    const Items = [
      ...page.Items.filter((entry) => !missing.includes(entry)),
      ...gone.filter(lags('index entry stale')),
    ];
    Items.sort((a, b) => (order(a) < order(b) === (ScanIndexForward ?? true) ? -1 : 1));
    return { ...page, Items, Count: Items.length };
  }

  return async ({ service, action, input }, proceed) => {
    const reply = await proceed();
    if (service !== 'dynamodb' || !fate.storming || reply.status !== 200) return reply;
    if (/^(Put|Update|Delete)Item$/.test(action)) noteWrite(input);
    return GLOBAL.some(([name]) => name === input.IndexName)
      ? awsJson(lag(input, JSON.parse(String(reply.body))))
      : reply;
  };
}
