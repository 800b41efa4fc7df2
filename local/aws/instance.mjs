// The inside of one Lambda instance. Plain JavaScript, because every thread would load a type stripper of its own.
import { Socket } from 'node:net';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { getHeapStatistics } from 'node:v8';
import { parentPort, workerData } from 'node:worker_threads';

const { path, handler, arn, timeoutMs, offset, skewMs } = workerData;
const { env } = process;
const RealDate = Date;

function followClock() {
  const ahead = () => Number(Atomics.load(offset, 0));
  const now = () => RealDate.now() + ahead() + skewMs;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
    get: (target, name) => (name === 'now' ? now : target[name]),
  });
  // Time budgets are measured with this one.
  const elapsed = performance.now.bind(performance);
  performance.now = () => elapsed() + ahead();
}

function stayOnLoopback() {
  const realFetch = fetch;
  globalThis.fetch = async (input, init) => {
    const request = new Request(input, init);
    const headers = new Headers(request.headers);
    headers.set('x-local-url', request.url);
    headers.set('x-local-caller', env.AWS_ACCESS_KEY_ID);
    return realFetch(env.AWS_ENDPOINT_URL, {
      method: request.method,
      headers,
      body: request.body && (await request.arrayBuffer()),
      signal: init?.signal ?? request.signal,
      redirect: request.redirect === 'error' ? 'error' : 'manual',
    });
  };

  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...args) {
    const [first, second] = args.flat();
    const host = typeof first === 'object' ? first.host : second;
    if (host === '127.0.0.1') return connect.apply(this, args);
    throw new Error(`A local function may connect only to 127.0.0.1, not to ${host}. Call providers with fetch.`);
  };
}

/** Lines travel on the same port as results, so they arrive before the invocation ends. */
function captureLogs() {
  for (const stream of ['stdout', 'stderr']) {
    process[stream].write = (text, ...rest) => {
      parentPort.postMessage({ stream, log: String(text) });
      rest.find((each) => typeof each === 'function')?.();
      return true;
    };
  }
}

followClock();
stayOnLoopback();
captureLogs();

const run = (await import(pathToFileURL(path)))[handler];
if (typeof run !== 'function') throw new Error(`${path} does not export ${handler}`);
if (run.length > 2) throw new Error('Lambda on Node.js 24 refuses a handler that takes a callback');
parentPort.postMessage({ ready: true });

parentPort.on('message', async ({ event, requestId }) => {
  const deadline = RealDate.now() + timeoutMs;
  const context = {
    awsRequestId: requestId,
    functionName: env.AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: '$LATEST',
    invokedFunctionArn: arn,
    memoryLimitInMB: env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    getRemainingTimeInMillis: () => deadline - RealDate.now(),
  };
  const before = process.threadCpuUsage();
  try {
    const result = JSON.stringify((await run(JSON.parse(event), context)) ?? null);
    const { user, system } = process.threadCpuUsage(before);
    parentPort.postMessage({ result, cpuMs: (user + system) / 1000, heapBytes: getHeapStatistics().used_heap_size });
  } catch (error) {
    parentPort.postMessage({ error: inspect(error) });
  }
});
