import { createRequire } from 'node:module';
import type { WireItem } from './capacity.ts';

export type KeySchema = { AttributeName: string; KeyType: string }[];

export interface IndexDefinition {
  IndexName: string;
  KeySchema: KeySchema;
  Projection: { ProjectionType: string; NonKeyAttributes?: string[] };
}

export interface TableDefinition {
  TableName: string;
  KeySchema: KeySchema;
  GlobalSecondaryIndexes?: IndexDefinition[];
  LocalSecondaryIndexes?: IndexDefinition[];
  TimeToLiveSpecification?: { AttributeName: string; Enabled: boolean };
  StreamSpecification?: { StreamViewType: string };
}

/** The bounds of a read, in storage keys. */
export interface Range {
  gt?: string;
  gte?: string;
  lt?: string;
  lte?: string;
  reverse?: boolean;
  limit?: number;
}

/** How dynalite says no. */
export interface DynaliteError {
  statusCode: number;
  body: { __type: string; message?: string };
}

// dynalite's parts are called directly. Its server would add an HTTP hop to every request, and its LevelDB store
// writes an item and its index entries one by one.
const require = createRequire(import.meta.url);
const validations = require('dynalite/validations');
const moduleOf = (folder: string, action: string) => require(`dynalite/${folder}/${validations.toLowerFirst(action)}`);
const loaded = new Map<string, { rules: { types: unknown; custom: unknown }; run: CallableFunction }>();

function load(action: string) {
  const parts = loaded.get(action) ?? { rules: moduleOf('validations', action), run: moduleOf('actions', action) };
  loaded.set(action, parts);
  return parts;
}

export const OPTIONS = { maxItemSize: 400 * 1024 };

export const { createKey, validationError } = require('dynalite/db') as {
  /** A string that sorts as DynamoDB sorts the key. */
  createKey(item: WireItem, table: TableDefinition, schema?: KeySchema): string;
  validationError(message: string): DynaliteError;
};

/** Checks a request and parses its expressions. Throws a `DynaliteError`. */
export function validate(action: string, input: unknown): unknown {
  const { types, custom } = load(action).rules;
  const data = validations.checkTypes(input, types);
  validations.checkValidations(data, types, custom, { options: OPTIONS });
  return data;
}

/** Carries out a request on `store`. Rejects with a `DynaliteError`. */
export function execute<Output>(action: string, input: unknown, store: object): Promise<Output> {
  return new Promise((resolve, reject) => {
    const done = (error: unknown, output: Output) => (error ? reject(error) : resolve(output));
    load(action).run(store, validate(action, input), done);
  });
}
