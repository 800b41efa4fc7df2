import { randomBytes, randomUUID } from 'node:crypto';
import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Cloud } from '../cloud.ts';
import { chunks } from '../meter.ts';
import { unsupported } from '../startup-error.ts';
import { type Reply, splitUrl } from '../wire.ts';
import type { Functions } from './functions.ts';
import { queryParameters, readApi } from './gateway.ts';
import { AwsError, notImplemented, type Service } from './service.ts';

const MAX_MESSAGE_BYTES = 128 * 1024;
// These run on real time, so that moving the clock does not close a test's socket.
const IDLE_MS = 10 * 60_000;
const LIFETIME_MS = 2 * 3600_000;

/** API Gateway's WebSocket API: functions on connect and disconnect, mock routes, and the management API. */
export function createWebSocketApi({ stack, clock, meter, closing }: Cloud, functions: Functions, server: Server) {
  const api = readApi(stack, 'WEBSOCKET');
  const selector = api?.props.RouteSelectionExpression?.replace('$request.body.', '') ?? '';
  const upgrader = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const open = new Map<string, { socket: WebSocket; idle: NodeJS.Timeout }>();
  const handlers = new Map<string, ReturnType<Functions['find']>>();
  const mockAnswers = new Map<string, string | undefined>();
  let meteredAt = Date.now();

  for (const { key, ref, integration } of api?.routes ?? []) {
    if (key === '$connect' || key === '$disconnect') {
      handlers.set(key, functions.find(integration.props.IntegrationUri));
      continue;
    }
    if (integration.props.IntegrationType !== 'MOCK') unsupported(`a function on the WebSocket route ${key}`);
    // A mock answers only with a request template, an integration response and a route response.
    const response = api
      ?.parts<{ IntegrationId: string; ResponseTemplates?: Record<string, string> }>('IntegrationResponse')
      .find(({ props }) => props.IntegrationId === integration.ref);
    const returned = api?.parts<{ RouteId: string }>('RouteResponse').some(({ props }) => props.RouteId === ref);
    const [answer] = Object.values(response?.props.ResponseTemplates ?? {});
    mockAnswers.set(key, returned && integration.props.RequestTemplates ? answer : undefined);
  }

  function meterMinutes(): void {
    meter.webSocket.minutes += (open.size * (Date.now() - meteredAt)) / 60_000;
    meteredAt = Date.now();
  }

  function send(socket: WebSocket, data: string | Buffer): void {
    meter.webSocket.messages += chunks(Buffer.byteLength(data), 32);
    socket.send(data, { binary: false });
  }

  function routeKeyOf(text: string): string {
    try {
      const key = JSON.parse(text)[selector];
      return mockAnswers.has(key) ? key : '$default';
    } catch {
      return '$default';
    }
  }

  function serve(socket: WebSocket, connectionId: string, onClose: () => void): void {
    const goAway = () => socket.close(1001, 'Going away');
    const [idle, lifetime] = [setTimeout(goAway, IDLE_MS), setTimeout(goAway, LIFETIME_MS)];
    meterMinutes();
    open.set(connectionId, { socket, idle });
    socket.on('error', () => socket.close());
    socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) return socket.close(1003);
      idle.refresh();
      meter.webSocket.messages += chunks(data.length, 32);
      const key = routeKeyOf(String(data));
      const answer = mockAnswers.has(key)
        ? mockAnswers.get(key)
        : JSON.stringify({ message: 'Forbidden', connectionId });
      if (answer) send(socket, answer);
    });
    socket.on('close', () => {
      clearTimeout(idle);
      clearTimeout(lifetime);
      meterMinutes();
      open.delete(connectionId);
      onClose();
    });
  }

  async function connect(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const refuse = (status: number) =>
      void stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`);
    stream.on('error', () => stream.destroy());
    const { path, query } = splitUrl(request.url ?? '');
    if (!api || path.replace(/\/$/, '') !== `/${api.stage}`) return refuse(403);

    const connectionId = randomBytes(11).toString('base64url').concat('=');
    const connection = { ...api.context, connectionId, connectedAt: clock.now(), domainName: request.headers.host };
    const invoke = (eventType: string, routeKey: string, extra?: object) =>
      handlers.get(routeKey)?.invokeFromApi(api.arn(routeKey), {
        ...extra,
        requestContext: { ...connection, eventType, routeKey, requestId: randomUUID(), requestTimeEpoch: clock.now() },
        isBase64Encoded: false,
      });
    const queryStringParameters = queryParameters(query, 'last');
    const outcome = await invoke('CONNECT', '$connect', { headers: request.headers, queryStringParameters });
    const status = !outcome ? 200 : (outcome.ok && (outcome.value as { statusCode?: number })?.statusCode) || 502;
    if (status >= 300) return refuse(status);
    upgrader.handleUpgrade(request, stream, head, (socket) =>
      serve(socket, connectionId, () => invoke('DISCONNECT', '$disconnect')),
    );
  }

  const service: Service = ({ method, url, body }) => {
    const [, stage, id = ''] = /^\/([^/]+)\/@connections\/([^/]+)$/.exec(decodeURIComponent(url)) ?? [];
    if (!api || stage !== api.stage) throw new AwsError('ForbiddenException', 'Forbidden', 403);
    if (method !== 'POST' && method !== 'DELETE') throw notImplemented(`${method} on a connection`);
    function run(): Reply {
      const connection = open.get(id);
      if (!connection) throw new AwsError('GoneException', 'Gone', 410);
      if (body.length > MAX_MESSAGE_BYTES) throw new AwsError('PayloadTooLargeException', 'Message too long', 413);
      connection.idle.refresh();
      if (method === 'POST') send(connection.socket, body);
      else connection.socket.close(1000);
      return { status: method === 'POST' ? 200 : 204 };
    }
    return {
      action: method === 'POST' ? 'PostToConnection' : 'DeleteConnection',
      input: { ConnectionId: id, Data: String(body) },
      needs: [{ action: 'execute-api:ManageConnections', resource: api.arn(`${method}/@connections/${id}`) }],
      run,
    };
  };

  server.on('upgrade', connect);
  closing.addEventListener('abort', () => {
    upgrader.close();
    for (const { socket } of open.values()) socket.terminate();
  });
  return { service, meterMinutes };
}
