import { json, type Reply, type WireRequest } from '../wire.ts';
import type { Need } from './iam.ts';

export interface AwsRequest extends WireRequest {
  region: string;
  /** How many invocations in a row have led to this call through queues. */
  hops: number;
}

/** A request that has been understood but not yet allowed or carried out. */
export interface Operation {
  action: string;
  input: unknown;
  needs: Need[];
  run(): Reply | Promise<Reply>;
}

export type Service = (request: AwsRequest) => Operation;

/** An error as AWS would send it. The front writes it in the service's own protocol. */
export class AwsError extends Error {
  readonly code: string;
  readonly status: number;

  constructor(code: string, message = code, status = 400) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

export const notImplemented = (what: string) =>
  new AwsError('UnknownOperationException', `The local runtime does not implement ${what}`);

export const awsJson = (value: unknown, status = 200) => json(value, status, 'application/x-amz-json-1.0');

/** Reads a request in AWS's JSON protocol. */
export function readJsonCall<Input>({ headers, body }: WireRequest): { action: string; input: Input } {
  const action = String(headers['x-amz-target']).replace(/.*\./, '');
  try {
    return { action, input: JSON.parse(String(body)) };
  } catch {
    throw new AwsError('SerializationException', 'The body is not JSON');
  }
}

export function errorReply(service: string, { code, message, status }: AwsError): Reply {
  if (service !== 's3' && service !== 'sns') {
    const reply = awsJson({ __type: code, message }, status);
    return { ...reply, headers: { ...reply.headers, 'x-amzn-errortype': code } };
  }
  const text = message.replace(/[<&]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const error = `<Error><Code>${code}</Code><Message>${text}</Message></Error>`;
  const body = service === 's3' ? error : `<ErrorResponse>${error}</ErrorResponse>`;
  return { status, headers: { 'content-type': 'text/xml' }, body };
}
