import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { StartupError } from './startup-error.ts';

export interface WireRequest {
  method: string;
  /** The path and the query, as sent. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Reply {
  status: number;
  headers?: OutgoingHttpHeaders;
  body?: string | Buffer;
}

export function json(value: unknown, status = 200, type = 'application/json'): Reply {
  return { status, headers: { 'content-type': type }, body: JSON.stringify(value) };
}

export function splitUrl(url: string): { path: string; query: string } {
  const [path = '', ...rest] = url.split('?');
  return { path, query: rest.join('?') };
}

export function readBody(message: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    message.on('data', (chunk) => chunks.push(chunk));
    message.on('end', () => resolve(Buffer.concat(chunks))).on('error', reject);
  });
}

/** The far end hung up, so the caller must see a broken connection too. */
export class ConnectionLost extends Error {}

export function forward(url: string, { method, headers, body }: WireRequest): Promise<Reply> {
  const { host, connection, expect, 'transfer-encoding': _, ...kept } = headers;
  return new Promise<Reply>((resolve, reject) => {
    request(url, { method, headers: kept }, (response) => {
      const { connection, 'transfer-encoding': _, ...headers } = response.headers;
      readBody(response).then((body) => resolve({ status: response.statusCode ?? 502, headers, body }), reject);
    })
      .on('error', reject)
      .end(body);
  }).catch((cause) => {
    throw new ConnectionLost(url, { cause });
  });
}

/** Listens on loopback and gives the origin. */
export async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new StartupError(`Port ${port} is in use. Set BELFRY_PORT to another port, or to 0 for any free one.`);
  }
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
