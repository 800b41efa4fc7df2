import type { Cloud } from '../cloud.ts';
import { forward, type Reply, splitUrl, type WireRequest } from '../wire.ts';
import type { Functions, Instance } from './functions.ts';
import { AwsError, errorReply, notImplemented, type Operation, type Service } from './service.ts';

/** One call that a function makes to the outside. */
export interface OutboundCall {
  /** The function's logical id. */
  function: string;
  /** The same object for all the calls of one instance. */
  instance: object;
  /** The service's signing name, such as `dynamodb` or `ses`; `provider` for anything sent with `fetch`. */
  service: string;
  /** Such as `PutItem`; for a provider, such as `POST api.twilio.com/2010-04-01/…`. */
  action: string;
  input: unknown;
  /** Ends the calling instance at once, as a crash would. */
  kill(): Promise<void>;
  /** Makes `proceed` carry out this input instead. For services that speak JSON. */
  rewrite(input: object): void;
}

/**
 * Stands between a function and what it calls. It may wait, skip `proceed`, change the reply, throw an `AwsError`
 * for the caller to receive, or throw `ConnectionLost`.
 */
export type Interceptor = (call: OutboundCall, proceed: () => Promise<Reply>) => Promise<Reply>;

const CREDENTIAL = /^AWS4-\S+ Credential=[^/]*\/\d+\/([^/]+)\/([^/]+)\//;
const DENIALS: Record<string, [code: string, status: number]> = {
  'execute-api': ['AccessDeniedException', 403],
  s3: ['AccessDenied', 403],
  ses: ['AccessDeniedException', 403],
  sns: ['AuthorizationError', 403],
  sqs: ['AccessDenied', 403],
};

/** The one door for AWS and provider calls: it names the caller, runs the interceptors and checks IAM. */
export function createFront(cloud: Cloud, functions: Functions, standIns: string, services: Record<string, Service>) {
  let interceptors: Interceptor[] = [];

  function authorize(service: string, caller: Instance, { needs }: Operation): void {
    for (const need of needs) {
      const reason = cloud.iam.refusal(caller.role, need);
      if (!reason) continue;
      cloud.log({ function: caller.function, level: 'error', text: reason });
      const [code, status] = DENIALS[service] ?? ['AccessDeniedException', 400];
      throw new AwsError(code, reason, status);
    }
  }

  async function dispatch(
    service: string,
    caller: Instance | undefined,
    read: (body?: Buffer) => Operation,
  ): Promise<Reply> {
    const refuse = (error: unknown) => {
      if (error instanceof AwsError) return errorReply(service, error);
      throw error;
    };
    try {
      let operation = read();
      if (!caller) return await operation.run();
      const run = async () => {
        authorize(service, caller, operation);
        return operation.run();
      };
      const { action, input } = operation;
      const rewrite = (changed: object) => {
        operation = read(Buffer.from(JSON.stringify(changed)));
      };
      const call = { function: caller.function, instance: caller, service, action, input, kill: caller.kill, rewrite };
      return await interceptors.reduceRight<() => Promise<Reply>>(
        (proceed, each) => () => each(call, proceed),
        () => run().catch(refuse),
      )();
    } catch (error) {
      return refuse(error);
    }
  }

  function providerCall(request: WireRequest, address: string): Operation {
    const { 'x-local-url': _, 'x-local-caller': __, ...headers } = request.headers;
    const { host, hostname, pathname, search, protocol } = new URL(address);
    const onLoopback = protocol === 'http:' && ['127.0.0.1', 'localhost'].includes(hostname);
    return {
      action: `${request.method} ${host}${pathname}`,
      input: { url: address, headers, body: String(request.body) },
      needs: [],
      run: () => forward(onLoopback ? address : `${standIns}/${host}${pathname}${search}`, { ...request, headers }),
    };
  }

  return {
    /** Adds an interceptor, until the returned function is called. */
    intercept(interceptor: Interceptor): () => void {
      interceptors = [...interceptors, interceptor];
      return () => {
        interceptors = interceptors.filter((each) => each !== interceptor);
      };
    },

    /** Answers a signed request or a function's `fetch`, and leaves any other alone. */
    handle(request: WireRequest): Promise<Reply> | undefined {
      const { headers, url } = request;
      const fetching = functions.byAccessKey(String(headers['x-local-caller']));
      if (fetching) return dispatch('provider', fetching, () => providerCall(request, String(headers['x-local-url'])));

      const presigned = url.includes('X-Amz-Credential=') && new URLSearchParams(splitUrl(url).query);
      const signature = presigned ? `AWS4-URL Credential=${presigned.get('X-Amz-Credential')}` : headers.authorization;
      const [scope, region = '', name = ''] = CREDENTIAL.exec(signature ?? '') ?? [];
      if (!scope) return undefined;
      const caller = functions.byAccessKey(scope.slice(scope.indexOf('=') + 1, scope.indexOf('/')));
      return dispatch(name, caller, (body = request.body) => {
        const service = services[name];
        if (!service) throw notImplemented(name);
        return service({ ...request, body, region, hops: caller?.hops ?? 0 });
      });
    },
  };
}
