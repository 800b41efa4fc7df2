import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Cloud } from '../cloud.ts';
import { tally } from '../meter.ts';
import { REGION } from '../resource-types.ts';
import { StartupError } from '../startup-error.ts';
import { type Resource, readAssets } from '../template.ts';

interface FunctionProps {
  Code: { S3Key: string };
  Handler: string;
  Role: string;
  Timeout?: number;
  MemorySize?: number;
  RecursiveLoop?: 'Allow' | 'Terminate';
  Environment?: { Variables: Record<string, string> };
}

export type InvocationResult = { ok: true; value: unknown } | { ok: false; error: string };
type InstanceMessage =
  | { ready: true }
  | { log: string; stream: string }
  | { result: string; cpuMs: number; heapBytes: number }
  | { error: string };

/** An execution environment: one thread, one access key, one invocation at a time. */
export interface Instance {
  function: string;
  role: string;
  hops: number;
  kill(): Promise<void>;
}

interface Runnable extends Instance {
  alive: boolean;
  run(event: string): Promise<InvocationResult>;
}

export type Functions = ReturnType<typeof createFunctions>;
export type LambdaFunction = ReturnType<Functions['find']>;

export const MAX_PAYLOAD_BYTES = 6 * 1024 * 1024;
const MAX_HOPS = 16;
/** Lambda allows 10 seconds, but here a cold start shares its core with everything else. */
const INIT_TIMEOUT_MS = 60_000;
/** Lambda's own START, END and REPORT lines, which are billed like any others. */
const PLATFORM_LOG_BYTES = 280;

/** Runs the template's functions in worker threads that start on demand and are then reused. */
export function createFunctions(
  cloud: Cloud,
  endpoints: Record<string, string>,
  maxInstances: number,
  clockSkew = (_: string) => 0,
) {
  const { stack, meter } = cloud;
  const folderOf = readAssets(stack.assembly);
  const instances = new Map<string, Instance>();

  function spawn({ name, arn, props }: Resource<FunctionProps>): Runnable {
    const { Timeout = 3, MemorySize = 128 } = props;
    const [file, handler] = props.Handler.split('.');
    const accessKey = `LOCAL${randomUUID().replaceAll('-', '')}`;
    const path = join(folderOf(props.Code.S3Key), `${file}.mjs`);
    const worker = new Worker(join(import.meta.dirname, 'instance.mjs'), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: MemorySize },
      workerData: {
        path,
        handler,
        arn,
        timeoutMs: Timeout * 1000,
        offset: cloud.clock.offset,
        skewMs: clockSkew(name),
      },
      env: {
        ...props.Environment?.Variables,
        ...endpoints,
        AWS_REGION: REGION,
        AWS_ACCESS_KEY_ID: accessKey,
        AWS_SECRET_ACCESS_KEY: 'local',
        AWS_EC2_METADATA_DISABLED: 'true',
        // The developer's own profile must not reach a function.
        AWS_CONFIG_FILE: join(stack.assembly, 'none'),
        AWS_SHARED_CREDENTIALS_FILE: join(stack.assembly, 'none'),
        // Each bundle is compiled once, and not by every instance.
        NODE_COMPILE_CACHE: join(stack.assembly, 'compiled'),
        AWS_LAMBDA_FUNCTION_NAME: name,
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(MemorySize),
        AWS_LAMBDA_INITIALIZATION_TYPE: 'on-demand',
      },
    });
    meter.lambda.coldStarts++;

    let ready = false;
    let timer: NodeJS.Timeout | undefined;
    let settle: ((outcome: InvocationResult) => void) | undefined;
    function finish(outcome: InvocationResult): void {
      clearTimeout(timer);
      settle?.(outcome);
      settle = undefined;
    }
    async function end(error: string): Promise<void> {
      instance.alive = false;
      await worker.terminate();
      finish({ ok: false, error });
    }
    function watch(): void {
      const limit = ready ? Timeout * 1000 : INIT_TIMEOUT_MS;
      clearTimeout(timer);
      timer = setTimeout(end, limit, `Task timed out after ${limit / 1000} seconds`);
    }
    const instance: Runnable = {
      function: name,
      role: props.Role,
      hops: 0,
      alive: true,
      kill: () => end('The instance was killed'),
      run: (event) =>
        new Promise((resolve) => {
          settle = resolve;
          watch();
          worker.postMessage({ event, requestId: randomUUID() });
        }),
    };
    worker.on('message', (report: InstanceMessage) => {
      if ('log' in report) {
        meter.logs.bytes += Buffer.byteLength(report.log);
        cloud.log({ function: name, level: report.stream === 'stderr' ? 'error' : 'info', text: report.log.trimEnd() });
      } else if ('ready' in report) {
        ready = true;
        watch();
      } else if ('error' in report) finish({ ok: false, error: report.error });
      else if (Buffer.byteLength(report.result) <= MAX_PAYLOAD_BYTES) {
        const { cpuMs, heapBytes } = report;
        cloud.probes.onInvocation?.({ instance, function: name, memoryMb: MemorySize, cpuMs, heapBytes });
        finish({ ok: true, value: JSON.parse(report.result) });
      } else finish({ ok: false, error: 'The response is larger than 6 MB' });
    });
    worker.on('error', (error: Error) => {
      if (!settle) cloud.log({ function: name, level: 'error', text: `Crashed between invocations: ${error?.stack}` });
      void end(error?.stack ?? String(error));
    });
    worker.on('exit', (code) => instance.alive && void end(`The instance exited with code ${code}`));
    // A dead instance keeps its key, because a URL that it presigned stays good.
    instances.set(accessKey, instance);
    return instance;
  }

  function pool(resource: Resource<FunctionProps>) {
    const { name, arn, props } = resource;
    cloud.iam.demand('lambda.amazonaws.com', ['sts:AssumeRole'], props.Role);
    if (Buffer.byteLength(JSON.stringify(props.Environment?.Variables ?? {})) > 4096) {
      throw new StartupError(`The environment of ${name} is larger than Lambda's 4 KB.`);
    }
    const warm: Runnable[] = [];
    const waiting: (() => void)[] = [];
    let running = 0;
    let callers = 0;

    function fail(error: string): InvocationResult {
      meter.lambda.errors++;
      if (!cloud.closing.aborted) cloud.log({ function: name, level: 'error', text: error });
      return { ok: false, error };
    }

    /** For event sources, which limit their own concurrency so that one lane's queue cannot hold up another's. */
    async function invoke(event: unknown, hops = 0): Promise<InvocationResult> {
      if (cloud.closing.aborted) return fail('The runtime has closed');
      if (hops >= MAX_HOPS && props.RecursiveLoop !== 'Allow') {
        return fail(`Lambda stopped a recursive loop after ${MAX_HOPS} invocations`);
      }
      let instance = warm.pop();
      while (instance && !instance.alive) instance = warm.pop();
      instance ??= spawn(resource);
      instance.hops = hops + 1;
      running++;
      meter.lambda.requests++;
      meter.logs.bytes += PLATFORM_LOG_BYTES;
      tally(meter.lambda.byFunction, name);
      const started = performance.now();
      const outcome = await instance.run(JSON.stringify(event));
      meter.lambda.gbSeconds += (Math.ceil(performance.now() - started) / 1000) * ((props.MemorySize ?? 128) / 1024);
      running--;
      warm.push(instance);
      return outcome.ok ? outcome : fail(outcome.error);
    }

    /** For API Gateway: checks the function's permissions, then waits for one of `maxInstances` places. */
    async function invokeFromApi(sourceArn: string, event: unknown): Promise<InvocationResult> {
      const need = { action: 'lambda:InvokeFunction', resource: arn, context: { 'aws:SourceArn': sourceArn } };
      const reason = cloud.iam.refusal('apigateway.amazonaws.com', need);
      if (reason) return fail(reason);
      if (++callers > maxInstances) await new Promise<void>((resolve) => waiting.push(resolve));
      const outcome = await invoke(event);
      callers--;
      waiting.shift()?.();
      return outcome;
    }

    const busy = () => running + callers > 0;
    return { name, arn, role: props.Role, timeoutSeconds: props.Timeout ?? 3, invoke, invokeFromApi, busy };
  }

  const pools = stack.all<FunctionProps>('AWS::Lambda::Function').map(pool);
  return {
    /** Takes a function's name, its ARN or an integration URI. */
    find(reference: string) {
      const name = /:function:([\w-]+)/.exec(reference)?.[1] ?? reference;
      const found = pools.find((each) => each.name === name);
      if (!found) throw new StartupError(`${reference} is not a function of this stack.`);
      return found;
    },
    byAccessKey: (key: string) => instances.get(key),
    busy: () => pools.filter((each) => each.busy()).map((each) => each.name),
    close: () => Promise.all(instances.values().map((each) => each.kill())),
  };
}
