import { randomInt, randomUUID } from 'node:crypto';
import type { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import pMap from 'p-map';
import pRetry from 'p-retry';
import { inBatches } from '../../lambdas/contract/batches.ts';
import { MAX_EVENT_BYTES, OUTBOX_PARTITIONS, type OutboxItem } from '../../lambdas/contract/bus.ts';
import type { EventDetail } from '../../lambdas/contract/messages.ts';
import { backOff } from './back-off.ts';
import type { TypedMessage } from './scene-types.ts';
import { type JsonInput, toJson } from './wire.ts';

/** A message for the bus. Its `tenant` may be left to the client's. */
export type BelfryEvent = TypedMessage<
  Omit<JsonInput<typeof EventDetail>, 'tenant'> & { scene: string; tenant?: string }
>;

export interface BusOptions {
  /** The name or ARN of Belfry's bus. */
  bus: string;
  tenant: string;
  /** One of the sources that the operator assigned to the tenant. @default the tenant's id */
  source?: string;
  /** @default a client with the SDK's own settings and credentials */
  eventBridge?: Pick<EventBridgeClient, 'send'>;
  /** How often an entry that `PutEvents` failed is sent again. @default 4 */
  retries?: number;
}

/** Some events are not known to be on the bus. All the others are. */
export class UnsentEventsError extends Error {
  override readonly name = 'UnsentEventsError';
  /** Each has its dedupe key, so sending it again doubles nothing. */
  readonly events: BelfryEvent[];

  constructor(events: BelfryEvent[], cause: Error) {
    super(`${events.length} of the events did not reach the bus: ${cause.message}`, { cause });
    this.events = events;
  }
}

/** Room for what EventBridge puts around a detail. */
const ENVELOPE_BYTES = 1024;
const CALLS_AT_ONCE = 8;
/** The codes of a failed entry that a repeat can cure. */
const PASSING = /^(Internal|Throttling)/;

/** EventBridge gives each repeat a new id, so an event with no key of its own needs one before its first send. */
function prepare(given: BelfryEvent, tenant: string) {
  const dedupeKey = given.dedupeKey ?? (given.bizId === undefined ? randomUUID() : undefined);
  const event = { ...given, tenant: given.tenant ?? tenant, ...(dedupeKey !== undefined && { dedupeKey }) };
  const { scene, ...fields } = event;
  required({ scene });
  // EventBridge takes no integer past 64 bits.
  const detail = toJson(fields, { takes: (value) => BigInt.asIntN(64, value) === value });
  const room = MAX_EVENT_BYTES - ENVELOPE_BYTES;
  if (Buffer.byteLength(detail) > room) throw new RangeError(`An event of ${scene} is larger than ${room} bytes`);
  return { event, scene, detail };
}
type PreparedEvent = ReturnType<typeof prepare>;

/** An unset variable would otherwise send events to the default bus, where they vanish. */
function required(values: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(values)) {
    if (typeof value !== 'string' || !value) throw new TypeError(`${name}: is required`);
  }
}

/** Sends through EventBridge, with the caller's IAM role as the credential. */
export function createBusClient({ bus, tenant, source = tenant, retries, eventBridge }: BusOptions) {
  required({ bus, tenant, source });
  let client = eventBridge;

  /** Gives the entries that failed. The SDK itself repeats a call that fails as a whole. */
  async function putOnce(batch: PreparedEvent[]) {
    const { EventBridgeClient, PutEventsCommand } = await import('@aws-sdk/client-eventbridge');
    client ??= new EventBridgeClient({ requestHandler: { requestTimeout: 10_000, throwOnRequestTimeout: true } });
    const Entries = batch.map(({ scene, detail }) => ({
      EventBusName: bus,
      Source: source,
      DetailType: scene,
      Detail: detail,
    }));
    const { output, error } = await client.send(new PutEventsCommand({ Entries })).then(
      (output) => ({ output, error: undefined }),
      (error: Error) => ({ output: undefined, error }),
    );
    return batch.flatMap((entry, index) => {
      const { EventId, ErrorCode, ErrorMessage } = output?.Entries?.[index] ?? {};
      const passing = PASSING.test(ErrorCode ?? '');
      return EventId ? [] : { entry, passing, cause: error ?? new Error(`${ErrorCode}: ${ErrorMessage}`) };
    });
  }

  /** Gives the events that failed for good. */
  async function put(batch: PreparedEvent[]) {
    const options = backOff(retries);
    const unsent: { event: BelfryEvent; cause: Error }[] = [];
    let waiting = batch;
    await pRetry(async (attempt) => {
      const failed = await putOnce(waiting);
      waiting = [];
      for (const { entry, passing, cause } of failed) {
        if (passing && attempt <= options.retries) waiting.push(entry);
        else unsent.push({ event: entry.event, cause });
      }
      if (waiting.length) throw new Error(`${waiting.length} of the entries must be sent again`);
    }, options);
    return unsent;
  }

  return {
    /** Resolves once every event is on the bus. If one is malformed or too large, none is sent. */
    async send(events: BelfryEvent | BelfryEvent[]): Promise<void> {
      const prepared = [events].flat().map((event) => prepare(event, tenant));
      const batches = inBatches(prepared, ({ detail }) => detail);
      const unsent = (await pMap(batches, put, { concurrency: CALLS_AT_ONCE })).flat();
      if (unsent[0])
        throw new UnsentEventsError(
          unsent.map(({ event }) => event),
          unsent[0].cause,
        );
    },
  };
}

/** Makes items for the table of a `ProducerOutbox`, to go into the producer's own transaction. */
export function createOutbox({ table, tenant }: { table: string; tenant: string }) {
  required({ table, tenant });

  /** For the document client's `TransactWriteCommand`. */
  function item(event: BelfryEvent): { Put: { TableName: string; Item: OutboxItem } } {
    const { scene, detail } = prepare(event, tenant);
    const pk = OUTBOX_PARTITIONS[randomInt(OUTBOX_PARTITIONS.length)] as string;
    return {
      Put: { TableName: table, Item: { pk, sk: `${new Date().toISOString()}#${randomUUID()}`, scene, detail } },
    };
  }

  return {
    item,
    /** For the plain client's `TransactWriteItemsCommand`. */
    marshalledItem(event: BelfryEvent): { Put: { TableName: string; Item: Record<string, { S: string }> } } {
      const attributes = Object.entries(item(event).Put.Item).map(([name, S]) => [name, { S }]);
      return { Put: { TableName: table, Item: Object.fromEntries(attributes) } };
    },
  };
}
