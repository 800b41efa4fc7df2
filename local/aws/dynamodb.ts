import { Readable } from 'node:stream';
import type { Cloud } from '../cloud.ts';
import { tally } from '../meter.ts';
import { arn } from '../resource-types.ts';
import type { Reply } from '../wire.ts';
import { readUnits, type WireItem, writeUnits } from './capacity.ts';
import { type DynaliteError, execute, OPTIONS, type Range, type TableDefinition, validationError } from './dynalite.ts';
import { AwsError, awsJson, notImplemented, readJsonCall, type Service } from './service.ts';
import type { Streams } from './streams.ts';
import { type LocalTable, openTable } from './tables.ts';

interface DynamoDbInput {
  TableName?: string;
  IndexName?: string;
  Item?: WireItem;
  ConsistentRead?: boolean;
  ExclusiveStartKey?: WireItem;
  ReturnValuesOnConditionCheckFailure?: string;
  RequestItems?: Record<string, { ConsistentRead?: boolean }>;
}

type Callback = (error?: unknown, value?: unknown) => void;

const READS = ['GetItem', 'BatchGetItem', 'Query', 'Scan'];
const WRITES = ['PutItem', 'UpdateItem', 'DeleteItem', 'BatchWriteItem'];

/** DynamoDB: dynalite decides what each request means, and this meters it and gives it the tables to work on. */
export function createDynamoDb(cloud: Cloud, streams: Streams) {
  const usage = cloud.meter.dynamodb;
  const resources = cloud.stack.all<TableDefinition>('AWS::DynamoDB::Table');
  const tables = new Map(resources.map((each) => [each.name, openTable(cloud, streams, each)]));

  function find(name: string): LocalTable {
    const table = tables.get(name);
    if (!table) throw new AwsError('ResourceNotFoundException', 'Requested resource not found');
    return table;
  }

  async function run(action: string, input: DynamoDbInput): Promise<Reply> {
    usage.requests++;
    tally(usage.byOperation, action);
    // Read now, because dynalite deletes the fields that it does not know.
    const returnsOnFailure = input.ReturnValuesOnConditionCheckFailure === 'ALL_OLD';
    let existing: WireItem | undefined;
    let page: WireItem[] | undefined;
    /** Notes units against the partition last looked at. */
    let charge = (_: 'read' | 'write', units: number) => units;

    // The store that dynalite expects. It answers at once, so nothing comes between a write's read and its put.
    const space = (name: string, indexName = '') => {
      const table = find(name);
      const write = (key: string, item: WireItem | undefined, done: Callback) => {
        if (indexName) return done();
        charge = (kind, units) => table.charge('', key, kind, units);
        try {
          const indexUnits = table.write(key, existing, item);
          usage.writeUnits += charge('write', writeUnits(existing, item)) + indexUnits;
          usage.indexWriteUnits += indexUnits;
          usage.itemWrites++;
          if (item && !existing) usage.itemsCreated++;
        } catch (error) {
          return done(error);
        }
        done();
      };
      return {
        lock: (_: string, work: (release: (done: Callback) => Callback) => void) => work((done) => done),
        put: write,
        del: (key: string, done: Callback) => write(key, undefined, done),
        get(key: string, done: Callback) {
          existing = table.get(key);
          charge = (kind, units) => table.charge('', key, kind, units);
          const { ConsistentRead } = input.RequestItems?.[name] ?? input;
          if (READS.includes(action)) usage.readUnits += charge('read', readUnits([existing], ConsistentRead));
          // Only a query that fetches whole items through a local index can find one gone.
          done(null, action === 'Query' ? (existing ?? {}) : existing);
        },
        createValueStream(range: Range) {
          charge = (kind, units) => table.charge(indexName, range.gt ?? range.gte ?? '', kind, units);
          page = table.read(indexName, range, input.ExclusiveStartKey);
          return Readable.from(page);
        },
      };
    };
    const store = {
      options: OPTIONS,
      getTable: (name: string, done: Callback) => done(null, find(name).definition),
      getItemDb: space,
      getIndexDb: (_: string, name: string, indexName: string) => space(name, indexName),
    };

    try {
      for (const [name, value] of Object.entries(input)) {
        if (name.endsWith('Expression') && value.length > 4096) throw validationError(`${name} is larger than 4 KB`);
      }
      const output = await execute<{ ScannedCount?: number }>(action, input, store);
      if (page) usage.readUnits += charge('read', readUnits(page.slice(0, output.ScannedCount), input.ConsistentRead));
      return awsJson(output);
    } catch (error) {
      const { statusCode, body } = error as DynaliteError;
      if (!body) throw error;
      if (!body.__type.endsWith('ConditionalCheckFailedException')) return awsJson(body, statusCode);
      usage.failedConditions++;
      usage.writeUnits += charge('write', writeUnits(existing, input.Item));
      const Item = returnsOnFailure ? existing : undefined;
      return awsJson({ ...body, Item }, statusCode);
    }
  }

  const service: Service = (request) => {
    const { action, input } = readJsonCall<DynamoDbInput>(request);
    if (!READS.includes(action) && !WRITES.includes(action)) throw notImplemented(`dynamodb:${action}`);
    const index = input.IndexName ? `/index/${input.IndexName}` : '';
    const needs = (input.RequestItems ? Object.keys(input.RequestItems) : [input.TableName]).map((name) => ({
      action: `dynamodb:${action}`,
      resource: arn('dynamodb', `table/${name}${index}`),
    }));
    // dynalite changes its input, and an interceptor may run a call twice.
    return { action, input, needs, run: () => run(action, readJsonCall<DynamoDbInput>(request).input) };
  };

  return {
    service,
    expire(): void {
      for (const table of tables.values()) table.expire();
    },
  };
}
