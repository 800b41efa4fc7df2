import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import {
  BatchGetCommand,
  DeleteCommand,
  DynamoDBDocumentClient,
  GetCommand,
  PutCommand,
  QueryCommand,
  ScanCommand,
  UpdateCommand,
} from '@aws-sdk/lib-dynamodb';
import DataLoader from 'dataloader';
import { INDEXES, type IndexName } from '../contract/indexes.ts';
import { CLIENT_OPTIONS, isNamed } from './aws.ts';
import { attribute, compile, type Expression, expr, storable } from './expression.ts';
import { randomId } from './ids.ts';
import { Unfinished, untilFinished } from './retry.ts';

/** The format version of every item written. */
const FORMAT = 1;

export interface Key {
  pk: string;
  sk: string;
}

export interface Item extends Key {
  /** Random, and new with every `change`. */
  rev?: string;
  ttl?: number;
}

export interface Query {
  index?: IndexName;
  partition: string;
  /** Bounds on the sort key, both included. */
  from?: string | number;
  to?: string | number;
  prefix?: string;
  descending?: boolean;
  limit?: number;
  after?: Record<string, unknown>;
}

export const newRev = () => randomId(6);
export const keyOf = ({ pk, sk }: Key): Key => ({ pk, sk });
export const nameOf = ({ pk, sk }: Key) => `${pk}\0${sk}`;
const overtaken = () => new Unfinished('An item changed too often to be written');

export class Table {
  private readonly client: DynamoDBDocumentClient;
  private readonly name: string;
  private readonly loader = new DataLoader((keys: readonly Key[]) => this.load(keys), {
    cache: false,
    maxBatchSize: 100,
  });

  constructor(client: DynamoDBDocumentClient, name: string) {
    this.client = client;
    this.name = name;
  }

  /** A consistent read. Reads that start in the same tick share one request. */
  get<T extends Item>(key: Key): Promise<T | undefined> {
    return this.loader.load(keyOf(key)) as Promise<T | undefined>;
  }

  /** The items that exist, in the order of their keys. */
  async getAll<T extends Item>(keys: Key[]): Promise<T[]> {
    const items: (T | undefined)[] = await Promise.all(keys.map((key) => this.get<T>(key)));
    return items.filter((item) => item !== undefined);
  }

  /** Gives false if the condition did not hold. */
  async put<T extends Item>(item: T, condition?: Expression): Promise<boolean> {
    const input = {
      TableName: this.name,
      Item: storable({ ...item, v: FORMAT }) as Item,
      ...compile({ ConditionExpression: condition }),
    };
    return Boolean(await unlessRefused(this.client.send(new PutCommand(input))));
  }

  /**
   * Stores `item` if what is there is still `before`, or nothing when that is undefined. The condition also
   * accepts this write's own `rev`, since the SDK repeats a write whose answer was lost.
   */
  async replace<T extends Item>(before: Item | undefined, item: T): Promise<T | undefined> {
    const next = { ...item, rev: newRev() };
    const unchanged = before ? expr`#rev = ${before.rev}` : expr`attribute_not_exists(#pk)`;
    return (await this.put(next, expr`${unchanged} OR #rev = ${next.rev}`)) ? next : undefined;
  }

  /**
   * Reads, edits and replaces an item, and starts again if another writer came between. An `edit` that gives
   * undefined writes nothing. `known` saves the first read.
   */
  change<T extends Item>(
    key: Key,
    edit: (item: T | undefined) => T | undefined | Promise<T | undefined>,
    known?: { item: T | undefined },
  ): Promise<{ item: T | undefined; written: boolean }> {
    return untilFinished(async (attempt) => {
      const before = attempt === 1 && known ? known.item : await this.get<T>(key);
      const edited = await edit(before);
      if (!edited) return { item: before, written: false };
      const item = await this.replace(before, edited);
      if (!item) throw overtaken();
      return { item, written: true };
    });
  }

  /** Gives the item as it now is, or undefined if the condition did not hold. */
  async update<T extends Item>(
    key: Key,
    { set, more, condition }: { set?: Record<string, unknown>; more?: Expression; condition?: Expression },
  ): Promise<T | undefined> {
    const assignments = Object.entries(set ?? {})
      .filter(([, value]) => value !== undefined)
      .reduce((list, [name, value]) => expr`${list}, ${attribute(name)} = ${value}`, expr`SET #v = ${FORMAT}`);
    const UpdateExpression = more ? expr`${assignments} ${more}` : assignments;
    const command = new UpdateCommand({
      TableName: this.name,
      Key: keyOf(key),
      ReturnValues: 'ALL_NEW',
      ...compile({ UpdateExpression, ConditionExpression: condition }),
    });
    return (await unlessRefused(this.client.send(command)))?.Attributes as T | undefined;
  }

  /**
   * Edits one text attribute of an item that is stored with no `rev` to go by. Gives whether `edit` gave a new text.
   */
  rewrite(key: Key, name: string, edit: (text: string) => string | undefined | Promise<string | undefined>) {
    return untilFinished(async () => {
      const before = (await this.get<Item & Record<string, string>>(key))?.[name];
      const after = before === undefined ? undefined : await edit(before);
      if (after === undefined) return false;
      const unchanged = expr`${attribute(name)} = ${before}`;
      if (!(await this.update(key, { set: { [name]: after }, condition: unchanged }))) throw overtaken();
      return true;
    });
  }

  async delete(key: Key, condition?: Expression): Promise<boolean> {
    const input = { TableName: this.name, Key: keyOf(key), ...compile({ ConditionExpression: condition }) };
    return Boolean(await unlessRefused(this.client.send(new DeleteCommand(input))));
  }

  /** One page. It is consistent except on a global index, which cannot be. */
  async query<T = Item>(query: Query): Promise<{ items: T[]; next?: Record<string, unknown> }> {
    const { partition, sort } = query.index ? INDEXES[query.index] : { partition: 'pk', sort: 'sk' };
    const range = rangeOf(attribute(sort), query);
    const inPartition = expr`${attribute(partition)} = ${query.partition}`;
    const { Items = [], LastEvaluatedKey } = await this.client.send(
      new QueryCommand({
        TableName: this.name,
        IndexName: query.index,
        ConsistentRead: partition === 'pk',
        ScanIndexForward: !query.descending,
        Limit: query.limit,
        ExclusiveStartKey: query.after,
        ...compile({ KeyConditionExpression: range ? expr`${inPartition} AND ${range}` : inPartition }),
      }),
    );
    return { items: Items as T[], next: LastEvaluatedKey };
  }

  /** Every page in turn; `limit` is the size of each. */
  async *pages<T = Item>(query: Query): AsyncGenerator<T[]> {
    let { after } = query;
    do {
      const { items, next } = await this.query<T>({ ...query, after });
      if (items.length) yield items;
      after = next;
    } while (after);
  }

  async queryAll<T = Item>(query: Query): Promise<T[]> {
    return (await Array.fromAsync(this.pages<T>(query))).flat();
  }

  /** A page of all the table's keys, with the attributes `also`. Only the removal of a tenant may read this much. */
  async scanKeys<T extends Key>(also: string[], after?: Key): Promise<{ items: T[]; next?: Key }> {
    const ProjectionExpression = also.reduce((list, name) => expr`${list}, ${attribute(name)}`, expr`#pk, #sk`);
    const page = { TableName: this.name, ConsistentRead: true, Limit: 1000, ExclusiveStartKey: after };
    const { Items = [], LastEvaluatedKey } = await this.client.send(
      new ScanCommand({ ...page, ...compile({ ProjectionExpression }) }),
    );
    return { items: Items as T[], next: LastEvaluatedKey as Key | undefined };
  }

  private async load(keys: readonly Key[]): Promise<unknown[]> {
    let wanted: Record<string, unknown>[] = [...new Map(keys.map((key) => [nameOf(key), { ...key }])).values()];
    if (wanted.length === 1) {
      const { Item } = await this.client.send(
        new GetCommand({ TableName: this.name, Key: wanted[0], ConsistentRead: true }),
      );
      return keys.map(() => Item);
    }
    const found = new Map<string, unknown>();
    await untilFinished(async () => {
      const { Responses, UnprocessedKeys } = await this.client.send(
        new BatchGetCommand({ RequestItems: { [this.name]: { Keys: wanted, ConsistentRead: true } } }),
      );
      for (const item of Responses?.[this.name] ?? []) found.set(nameOf(item as Key), item);
      wanted = UnprocessedKeys?.[this.name]?.Keys ?? [];
      if (wanted.length) throw new Unfinished('DynamoDB left keys unread');
    });
    return keys.map((key) => found.get(nameOf(key)));
  }
}

function rangeOf(sort: Expression, { from, to, prefix }: Query): Expression | undefined {
  if (from !== undefined && to !== undefined) return expr`${sort} BETWEEN ${from} AND ${to}`;
  if (from !== undefined) return expr`${sort} >= ${from}`;
  if (to !== undefined) return expr`${sort} <= ${to}`;
  return prefix ? expr`begins_with(${sort}, ${prefix})` : undefined;
}

async function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isNamed(error, 'ConditionalCheckFailedException')) return undefined;
    throw error;
  }
}

let client: DynamoDBDocumentClient | undefined;

export function openTable(name: string): Table {
  client ??= DynamoDBDocumentClient.from(new DynamoDBClient(CLIENT_OPTIONS), {
    marshallOptions: { removeUndefinedValues: true },
  });
  return new Table(client, name);
}
