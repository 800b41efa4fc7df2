import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { REGION } from './resource-types.ts';
import type { Runtime } from './runtime.ts';

export interface ApiResponse<Body> {
  status: number;
  headers: Headers;
  /** Parsed if it is JSON. */
  body: Body;
}

/** What any AWS SDK client needs to talk to the runtime. */
export const sdkOptions = ({ awsUrl }: Runtime) => ({
  endpoint: awsUrl,
  region: REGION,
  credentials: { accessKeyId: 'local', secretAccessKey: 'local' },
});

/** Calls the HTTP API with a key or token. Text and bytes are sent as they are, anything else as JSON. */
export function apiClient({ httpUrl }: Pick<Runtime, 'httpUrl'>, credential?: string, always: object = {}) {
  async function api<Body>(
    method: string,
    path: string,
    body?: unknown,
    headers: object = {},
  ): Promise<ApiResponse<Body>> {
    const response = await fetch(httpUrl + path, {
      method,
      headers: {
        ...(credential && { authorization: `Bearer ${credential}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...always,
        ...headers,
      },
      body: typeof body === 'string' || body instanceof Uint8Array ? (body as BodyInit) : JSON.stringify(body),
      redirect: 'manual',
    });
    const text = await response.text();
    const isJson = text && /json(;|$)/.test(response.headers.get('content-type') ?? '');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  /** Gives the body, and throws unless the call succeeded. */
  async function ok<Body>(...args: Parameters<typeof api>): Promise<Body> {
    const { status, body } = await api<Body>(...args);
    if (status >= 300) throw new Error(`${args[0]} ${args[1]} answered ${status}: ${JSON.stringify(body)}`);
    return body;
  }
  return Object.assign(api, { ok });
}

/** Puts one event on Belfry's bus as a business system would, and gives its id. */
export async function putEvent(runtime: Runtime, Source: string, DetailType: string, detail: object | string) {
  const client = new EventBridgeClient(sdkOptions(runtime));
  const Detail = typeof detail === 'string' ? detail : JSON.stringify(detail);
  const { Entries: [result] = [] } = await client
    .send(new PutEventsCommand({ Entries: [{ EventBusName: runtime.busName, Source, DetailType, Detail }] }))
    .finally(() => client.destroy());
  if (!result?.EventId) throw new Error(`The bus refused the event: ${result?.ErrorMessage}`);
  return result.EventId;
}
