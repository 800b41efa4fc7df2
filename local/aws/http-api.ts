import { randomUUID } from 'node:crypto';
import { unescape as decode } from 'node:querystring';
import type { APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import type { Cloud } from '../cloud.ts';
import { chunks } from '../meter.ts';
import { unsupported } from '../startup-error.ts';
import { json, type Reply, splitUrl, type WireRequest } from '../wire.ts';
import { type Functions, MAX_PAYLOAD_BYTES } from './functions.ts';
import { type Cors, queryParameters, readApi } from './gateway.ts';

const TEXT_TYPES = /^(text\/|application\/(json|xml|javascript))/;
const MAX_HEAD_BYTES = 10_240;

function compileRoute(key: string) {
  if (key === '$default') return { method: 'ANY', pattern: /^/, rank: '3', arnPath: key };
  const [method = '', path = ''] = key.split(' ');
  const segments = path.split('/').map((segment) => {
    const [, name, greedy] = /^\{(\w+)(\+?)\}$/.exec(segment) ?? [];
    if (!name) return { rank: 0, source: segment.replace(/\W/g, '\\$&') };
    return greedy ? { rank: 2, source: `(?<${name}>.+)` } : { rank: 1, source: `(?<${name}>[^/]+)` };
  });
  return {
    method,
    pattern: new RegExp(`^${segments.map(({ source }) => source).join('/')}$`),
    /** Sorts the most specific route first: fixed segments, then variables, then greedy ones. */
    rank: `${segments.map(({ rank }) => rank).join('')}${method === 'ANY' ? '!' : ''}`,
    arnPath: method + path,
  };
}

function toReply(value: unknown): Reply {
  const result = value as APIGatewayProxyStructuredResultV2 | null;
  if (!result?.statusCode) return json(value);
  const headers = Object.entries(result.headers ?? {}).map(([name, text]) => [name.toLowerCase(), String(text)]);
  return {
    status: result.statusCode,
    headers: { ...Object.fromEntries(headers), ...(result.cookies?.length && { 'set-cookie': result.cookies }) },
    body: Buffer.from(result.body ?? '', result.isBase64Encoded ? 'base64' : 'utf8'),
  };
}

/** The API's CORS settings replace whatever the function said. */
function withCors(reply: Reply, cors: Cors, { method, headers: { origin } }: WireRequest): Reply {
  const allowed = origin && cors.AllowOrigins?.find((each) => each === '*' || each === origin);
  const preflight = {
    'allow-methods': cors.AllowMethods,
    'allow-headers': cors.AllowHeaders,
    'max-age': cors.MaxAge,
  };
  const added = {
    'allow-origin': allowed,
    'expose-headers': cors.ExposeHeaders,
    ...(method === 'OPTIONS' && preflight),
  };
  const headers = [
    ...Object.entries(reply.headers ?? {}).filter(([name]) => !name.startsWith('access-control-')),
    ...Object.entries(allowed ? added : {})
      .filter(([, value]) => value)
      .map(([name, value]) => [`access-control-${name}`, String(value)]),
  ];
  return { ...reply, headers: Object.fromEntries(headers) };
}

/** API Gateway's HTTP API, with payload format 2.0. */
export function createHttpApi({ stack, clock, meter }: Cloud, functions: Functions) {
  const api = readApi(stack, 'HTTP');
  if (api && api.stage !== '$default') unsupported('a named stage on an HTTP API');
  const cors = api?.props.CorsConfiguration;
  const routes = (api?.routes ?? [])
    .map(({ key, integration }) => ({
      key,
      ...compileRoute(key),
      fn: functions.find(integration.props.IntegrationUri),
    }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));

  async function integrate({ method, url, headers: { cookie, ...headers }, body }: WireRequest): Promise<Reply> {
    const headBytes = Object.entries(headers).join('').length + url.length;
    if (headBytes > MAX_HEAD_BYTES) return json({ message: 'Request Header Fields Too Large' }, 431);
    const { path: sentPath, query } = splitUrl(url);
    // API Gateway hands over the path decoded, and cut at an encoded question mark.
    const { path } = splitUrl(decode(sentPath));
    const route = routes.find((each) => [method, 'ANY'].includes(each.method) && each.pattern.test(path));
    // It answers a preflight itself only when no route, $default included, takes it.
    if (!api || !route) return method === 'OPTIONS' && cors ? { status: 204 } : json({ message: 'Not Found' }, 404);

    const isBase64Encoded = body.length > 0 && !TEXT_TYPES.test(headers['content-type'] ?? '');
    if (body.length * (isBase64Encoded ? 4 / 3 : 1) > MAX_PAYLOAD_BYTES) {
      return json({ message: 'Request Entity Too Large' }, 413);
    }
    const outcome = await route.fn.invokeFromApi(api.arn(route.arnPath), {
      version: '2.0',
      routeKey: route.key,
      rawPath: path,
      rawQueryString: query,
      cookies: cookie?.split('; '),
      headers,
      queryStringParameters: queryParameters(query, 'joined'),
      pathParameters: route.pattern.exec(path)?.groups,
      requestContext: {
        ...api.context,
        domainName: headers.host,
        http: { method, path, protocol: 'HTTP/1.1', sourceIp: '127.0.0.1', userAgent: headers['user-agent'] ?? '' },
        requestId: randomUUID(),
        routeKey: route.key,
        timeEpoch: clock.now(),
      },
      body: body.length ? body.toString(isBase64Encoded ? 'base64' : 'utf8') : undefined,
      isBase64Encoded,
    });
    return outcome.ok ? toReply(outcome.value) : json({ message: 'Internal Server Error' }, 500);
  }

  return async (request: WireRequest): Promise<Reply> => {
    meter.httpApi.requests++;
    meter.httpApi.billedRequests += chunks(request.body.length, 512);
    const reply = await integrate(request);
    return cors ? withCors(reply, cors, request) : reply;
  };
}
