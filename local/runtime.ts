import { setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { synthesize } from './assembly.ts';
import { createDynamoDb } from './aws/dynamodb.ts';
import { createEventBridge } from './aws/eventbridge.ts';
import { createFront } from './aws/front.ts';
import { createFunctions } from './aws/functions.ts';
import { createHttpApi } from './aws/http-api.ts';
import { createIam } from './aws/iam.ts';
import { startMappings } from './aws/mappings.ts';
import { createQueues } from './aws/queues.ts';
import { createS3 } from './aws/s3.ts';
import { createScheduler } from './aws/scheduler.ts';
import { createSecrets } from './aws/secrets.ts';
import { createSes, publishesReceipt } from './aws/ses.ts';
import { createSns } from './aws/sns.ts';
import { createSqs } from './aws/sqs.ts';
import { createStreams } from './aws/streams.ts';
import { createWebSocketApi } from './aws/websocket-api.ts';
import { createClock } from './clock.ts';
import type { Cloud, Probes } from './cloud.ts';
import { control } from './controls.ts';
import { openDatabase } from './database.ts';
import { createHotKeys } from './hot-keys.ts';
import { type LogLine, remember } from './journal.ts';
import { clearMeter, createMeter, readMeter } from './meter.ts';
import { startStandIns } from './stand-ins/server.ts';
import { readTemplate, resolveStack, type Template } from './template.ts';
import { ConnectionLost, json, listen, type Reply, readBody, type WireRequest } from './wire.ts';

export interface RuntimeOptions extends Probes {
  /** Where state is kept. Without it, everything is in memory. */
  dataDir?: string;
  /** @default any free port */
  port?: number;
  /** The folder of a cloud assembly. @default Belfry's, synthesized if its sources have changed */
  assembly?: string;
  /** Changes the template before it runs, to take out a grant, say. */
  editTemplate?(template: Template): void;
  /** The most instances that a function gets for its API calls, and for each of its queues. @default 4 */
  maxInstances?: number;
  /** When false, schedules fire and TTLs expire only in `advance`, so a test sees no work that it did not cause. */
  ticking?: boolean;
  /** How many milliseconds the clock of a function's next instance is off by. */
  clockSkew?(functionName: string): number;
  onLog?(line: LogLine): void;
  /** Sees each answer of the HTTP API. */
  onAnswer?(request: WireRequest, reply: Reply): void;
}

export type Runtime = Awaited<ReturnType<typeof assemble>>;
type Cleanups = (() => unknown)[];

/** Runs the synthesized stack in this process, on loopback. */
export async function startRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  const cleanups: Cleanups = [];
  return assemble(options, cleanups).catch(async (error) => {
    await unwind(cleanups);
    throw error;
  });
}

async function unwind(cleanups: Cleanups): Promise<void> {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

async function assemble(options: RuntimeOptions, cleanups: Cleanups) {
  const { dataDir, port = 0, assembly = synthesize(), maxInstances = 4, ticking = true } = options;
  const database = openDatabase(dataDir);
  cleanups.push(() => database.sql.close());

  let route = async (_: WireRequest): Promise<Reply> => json({ message: 'Belfry is starting' }, 503);
  const serve = async (at: number) => {
    // Idle connections stay open: closing one could cross a function's next request.
    const server = createServer({ keepAliveTimeout: 0 }, (request, response) => answer(request, response, route));
    cleanups.push(() => server.close().closeAllConnections());
    return { server, origin: await listen(server, at) };
  };
  const { server, origin } = await serve(port);

  const template = readTemplate(assembly);
  options.editTemplate?.(template);
  const stack = resolveStack(template, assembly, origin);
  const closer = new AbortController();
  setMaxListeners(0, closer.signal);
  const logs: LogLine[] = [];
  const clock = createClock(database);
  const log = (line: LogLine) => {
    remember(logs, line);
    options.onLog?.(line);
  };
  const meter = createMeter();
  const cloud: Cloud = {
    stack,
    database,
    clock,
    meter,
    hotKeys: createHotKeys(),
    log,
    iam: createIam(stack),
    closing: closer.signal,
    probes: options,
  };

  const streams = createStreams(cloud);
  const dynamodb = createDynamoDb(cloud, streams);
  const queues = createQueues(cloud);
  const bus = createEventBridge(cloud, queues);
  const secrets = createSecrets(cloud);
  const standIns = await startStandIns({
    now: clock.now,
    putEvent: (event) => void (publishesReceipt(stack, event.detail) && bus.putServiceEvent(event)),
  });
  cleanups.push(() => standIns.close());
  const s3 = createS3(cloud, dataDir);
  cleanups.push(s3.close);

  // S3 has an origin of its own, so that a browser meets the bucket's CORS rules as it does on AWS.
  const endpoints = { AWS_ENDPOINT_URL: origin, AWS_ENDPOINT_URL_S3: (await serve(0)).origin };
  const functions = createFunctions(cloud, endpoints, maxInstances, options.clockSkew);
  cleanups.push(functions.close, () => closer.abort());
  const httpApi = createHttpApi(cloud, functions);
  const sockets = createWebSocketApi(cloud, functions, server);
  const scheduler = createScheduler(cloud, functions);
  const front = createFront(cloud, functions, standIns.url, {
    dynamodb: dynamodb.service,
    events: bus.service,
    'execute-api': sockets.service,
    s3: s3.service,
    secretsmanager: secrets.service,
    ses: createSes(stack, standIns.url),
    sns: createSns(cloud, standIns.url),
    sqs: createSqs(cloud, queues),
  });
  const mappings = startMappings(cloud, { functions, queues, streams, maxInstances });

  function expire(): void {
    dynamodb.expire();
    queues.expire();
  }
  if (ticking) {
    const timers = [setInterval(expire, 60_000), ...scheduler.start()];
    cleanups.push(() => timers.map(clearInterval));
  }

  let hosted = (_: WireRequest): Promise<Reply> | undefined => undefined;
  const runtime = {
    httpUrl: stack.outputs.HttpUrl ?? origin,
    wsUrl: stack.outputs.WebSocketUrl ?? '',
    /** The endpoint for any AWS SDK. Credentials that are not a function's may do anything. */
    awsUrl: origin,
    busName: stack.outputs.BusName ?? 'default',
    operatorKey: secrets.read(stack.outputs.OperatorKeySecret ?? '') ?? '',
    stack,
    database,
    standIns,
    logs,
    /** Every event put on a bus. */
    events: bus.events,
    /** Every message published to a topic. */
    published: standIns.published,
    /** Every call that IAM refused. */
    denied: cloud.iam.denied,
    queues: queues.all,
    intercept: front.intercept,
    tapStream: streams.tap,
    tapQueues: queues.tap,
    /** Loses every stream record until the returned function is called. */
    dropStream: () => streams.tap(() => []),
    now: clock.now,
    usage() {
      sockets.meterMinutes();
      return { ...readMeter(meter), hottest: cloud.hotKeys.read() };
    },
    /** Makes `hottest` in the usage count from now. */
    resetHotKeys: cloud.hotKeys.reset,
    /** Moves time on, fires each schedule once and waits for that run. `keepExpired` imitates a lagging TTL. */
    async advance(seconds: number, { keepExpired = false } = {}): Promise<void> {
      clock.advance(seconds);
      if (!keepExpired) expire();
      for (const mapping of mappings) mapping.wake();
      await scheduler.fire();
    },
    /** Resolves when no stream record, visible message or invocation is outstanding. Delayed messages do not count. */
    async idle(timeoutMs = 50_000): Promise<void> {
      const deadline = Date.now() + timeoutMs;
      while (!closer.signal.aborted) {
        // Asking a mapping takes two queries, so none is asked while a function runs.
        if (!functions.busy().length && !mappings.some((each) => each.busy())) return;
        if (Date.now() > deadline) {
          const busy = [...functions.busy(), ...mappings.filter((each) => each.busy()).map((each) => each.source)];
          throw new Error(`Still busy after ${timeoutMs} ms: ${busy.join(', ')}`);
        }
        await sleep(5);
      }
    },
    /** Serves a page of the developer's own beside the API. It gives undefined for requests that are not its own. */
    host(handler: typeof hosted) {
      hosted = handler;
    },
    /**
     * Forgets all that is stored, sent, logged and metered, but for the secrets. Instances stay warm, so the clock moves
     * on by `seconds`, for their caches to lapse.
     */
    async clear(seconds: number): Promise<void> {
      await runtime.idle();
      clock.advance(seconds);
      database.clear();
      await s3.clear();
      const { sent, refused, published } = standIns;
      for (const list of [logs, bus.events, cloud.iam.denied, sent, refused, published]) list.length = 0;
      clearMeter(meter);
      cloud.hotKeys.reset();
      hosted = () => undefined;
    },
    close: () => unwind(cleanups),
  };
  route = (request) =>
    front.handle(request) ?? hosted(request) ?? (request.url.startsWith('/_local/') ? controls : api)(request);
  async function api(request: WireRequest): Promise<Reply> {
    const reply = await httpApi(request);
    options.onAnswer?.(request, reply);
    return reply;
  }
  const controls = (request: WireRequest) => control(runtime, request);
  return runtime;
}

async function answer(request: IncomingMessage, response: ServerResponse, route: (_: WireRequest) => Promise<Reply>) {
  const { method = 'GET', url = '/', headers } = request;
  // The SDKs would correct their clocks by this header.
  response.sendDate = false;
  try {
    const reply = await route({ method, url, headers, body: await readBody(request) });
    response.statusCode = reply.status;
    for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value ?? '');
    response.end(reply.body);
  } catch (error) {
    if (!(error instanceof ConnectionLost || request.socket.destroyed)) console.error(error);
    response.destroy();
  }
}
