import { afterAll, afterEach, beforeAll, beforeEach, expect, inject, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import type { Interceptor, OutboundCall } from '../../local/aws/front.ts';
import { type Runtime, type RuntimeOptions, startRuntime } from '../../local/runtime.ts';
import { conformanceTo } from './conformance.ts';

/** Picks calls: `function` is any part of the logical id, `input` any part of the input as JSON. */
export type CallMatch =
  { function?: string; service?: string; action?: string; input?: string } | ((call: OutboundCall) => boolean);

function matches(match: CallMatch, call: OutboundCall): boolean {
  if (typeof match === 'function') return match(call);
  const { function: name = '', service = call.service, action = call.action, input } = match;
  const inInput = !input || JSON.stringify(call.input).includes(input);
  return call.function.includes(name) && call.service === service && call.action === action && inInput;
}

export interface UseOptions extends RuntimeOptions {
  /** Without this, any call that IAM refuses fails its test, even if the product shrugs it off. */
  allowDenials?: boolean;
  /**
   * Takes over the runtime of the last file that said so, emptied, which saves starting and warming its instances.
   * Its clock is any time ahead, and it takes no other option.
   */
  shared?: boolean;
}

/** Longer than an instance keeps any copy, and so long that a test which counts on the real date always fails. */
const BETWEEN_FILES_SECONDS = 400 * 86_400;

const departures = new Set<string>();
let departure: ReturnType<typeof conformanceTo> | undefined;
let sharedRuntime: Runtime | undefined;

function start(options?: RuntimeOptions) {
  departure ??= inject('openapi') && conformanceTo(inject('openapi'));
  function onAnswer(request, reply) {
    const found = departure?.(request, reply);
    if (found) departures.add(found);
  }
  return startRuntime({ assembly: inject('assembly'), ticking: false, onAnswer, ...options });
}

/** The first file is treated like any later one, so that none passes only when it runs alone. */
async function takeShared() {
  sharedRuntime ??= await start();
  try {
    await sharedRuntime.clear(BETWEEN_FILES_SECONDS);
  } catch (error) {
    // The file before has left it busy for good, and must not fail all that follow.
    await sharedRuntime.close();
    sharedRuntime = undefined;
    throw error;
  }
  return sharedRuntime;
}

/** One runtime for the test file. Time stands apart from the schedule: the sweeper runs only in `advance`. */
export function useRuntime({ allowDenials, shared, ...options }: UseOptions = {}) {
  let runtime: Runtime;
  let logsBefore = 0;
  if (shared && Object.keys(options).length) throw new Error('A shared runtime takes no other option');

  beforeAll(async () => {
    runtime = await (shared ? takeShared() : start(options));
    departures.clear();
  });
  afterAll(() => (shared ? undefined : runtime?.close()));
  beforeEach(({ onTestFailed }) => {
    logsBefore = runtime.logs.length;
    onTestFailed(() => {
      const errors = runtime.logs.slice(logsBefore).filter(({ level }) => level === 'error');
      for (const line of errors.slice(0, 20)) console.error(`${line.function}: ${line.text}`);
    });
  });
  afterEach(() => {
    runtime.standIns.reset();
    const denied = runtime.denied.splice(0);
    const departed = [...departures];
    departures.clear();
    if (!allowDenials) expect(denied).toEqual([]);
    expect(departed).toEqual([]);
  });

  function untilTestEnds(undo: () => void) {
    onTestFinished(undo);
    return undo;
  }

  /** Intercepts the matching calls until the test ends, or until the returned function is called. */
  const intercept = (match: CallMatch, interceptor: Interceptor) =>
    untilTestEnds(
      runtime.intercept((call, proceed) => (matches(match, call) ? interceptor(call, proceed) : proceed())),
    );

  return {
    get runtime() {
      return runtime;
    },
    idle: () => runtime.idle(),
    usage: () => runtime.usage(),
    /** The runtime's time, some seconds ahead, in RFC 3339. */
    time: (inSeconds = 0) => new Date(runtime.now() + inSeconds * 1000).toISOString(),
    /** What the functions have logged during this test. */
    logs: () => runtime.logs.slice(logsBefore),
    intercept,
    dropStream: () => untilTestEnds(runtime.dropStream()),

    /** Lets current work finish, moves the clock, runs the sweeper and waits for all that follows. */
    async advance(seconds: number, how?: { keepExpired?: boolean }) {
      await runtime.idle();
      await runtime.advance(seconds, how);
      await runtime.idle();
    },

    /** A list that fills with the matching calls. */
    record(match: CallMatch = {}) {
      const calls: OutboundCall[] = [];
      intercept(match, (call, proceed) => {
        calls.push(call);
        return proceed();
      });
      return calls;
    },

    /** Stops the next matching call, before or after it takes effect. `reached` says that it is being held. */
    hold(match: CallMatch, when: 'before' | 'after' = 'before') {
      const [reached, released] = [Promise.withResolvers<OutboundCall>(), Promise.withResolvers<void>()];
      const stop = intercept(match, async (call, proceed) => {
        stop();
        const reply = when === 'after' ? await proceed() : undefined;
        reached.resolve(call);
        await released.promise;
        return reply ?? proceed();
      });
      return { reached: reached.promise, release: untilTestEnds(() => released.resolve()) };
    },

    /** Opens a real WebSocket, or rejects with the refusal's status. `frames` fills with parsed messages. */
    async socket(query = '') {
      const ws = new WebSocket(runtime.wsUrl + query);
      const frames = [];
      const closed = new Promise<number>((resolve) => ws.on('close', resolve));
      ws.on('message', (data) => frames.push(JSON.parse(String(data))));
      onTestFinished(() => ws.terminate());
      await new Promise((resolve, reject) => ws.on('open', resolve).on('error', reject));
      function close() {
        ws.close();
        return closed;
      }
      return { ws, frames, closed, close, send: (frame: object) => ws.send(JSON.stringify(frame)) };
    },
  };
}
