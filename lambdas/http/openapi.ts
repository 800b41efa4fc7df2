import * as z from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { EventDetail } from '../contract/messages.ts';
import { StatusEvent } from '../contract/notifications.ts';
import { ProblemDetails } from '../contract/problems.ts';
import { SCOPES } from '../contract/tenants.ts';
import { components, standalone } from './json-schemas.ts';
import type { Route } from './route.ts';

type Declared = Omit<Route, 'handle'>;
type Convert = ReturnType<typeof components>['of'];

const GatewayError = z.object({ message: z.string() }).describe('From API Gateway itself, such as a throttle.');

const bearer = (description: string) => ({ type: 'http', scheme: 'bearer', description });
const header = (name: string, description: string) => ({ name, in: 'header', description, schema: { type: 'string' } });
const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const bodyOf = ({ body, documentedBody }: Declared) => documentedBody ?? body;
const resourceOf = (path: string) => /^\/v1\/([^/]+)/.exec(path)?.[1] ?? 'schemas';

/** `GET /v1/tasks/{id}/failures` is `getTasksByIdFailures`. */
function operationId({ method, path }: Declared): string {
  const words = path.replace('/v1', '').replaceAll('{', 'by-').split(/\W+/);
  return method.toLowerCase() + words.map(capitalized).join('');
}

function parameters(place: 'path' | 'query', fields?: z.ZodType) {
  const { properties = {}, required = [] } = fields ? standalone(fields) : {};
  return Object.entries(properties).map(([name, field]) => {
    const { description, ...schema } = field as { description?: string };
    return { name, in: place, required: required.includes(name), description, schema };
  });
}

const mediaTypes = (types: string[] = []) =>
  Object.fromEntries(types.map((type) => [type, type === 'application/json' ? {} : { schema: { type: 'string' } }]));

function operation(route: Declared, convert: Convert) {
  const { method, path, summary, access, shared, response, accepts, produces } = route;
  const body = bodyOf(route);
  const forTenant = SCOPES.some((scope) => scope === access);
  const status = route.status ?? (response || produces ? 200 : 204);
  const json = (schema?: z.ZodType) => schema && { 'application/json': { schema: convert(schema) } };
  const use = (name: string) => ({ $ref: `#/components/parameters/${name}` });
  const security = { open: [], user: [{ userToken: [] }], operator: [{ operatorKey: [] }] };
  return {
    operationId: operationId(route),
    tags: [resourceOf(path)],
    summary,
    security: forTenant ? [{ apiKey: [access] }, { operatorKey: [] }] : security[access as keyof typeof security],
    parameters: [
      ...parameters('path', route.params),
      ...parameters('query', route.query),
      ...(route.versioned && method !== 'GET' ? [use('IfMatch')] : []),
      ...(forTenant ? [use(shared ? 'TenantOrAll' : 'Tenant')] : []),
      ...(method === 'POST' && (forTenant || access === 'operator') ? [use('IdempotencyKey')] : []),
    ],
    requestBody: (body || accepts) && {
      required: !body?.safeParse({}).success,
      content: { ...mediaTypes(accepts), ...json(body) },
    },
    responses: {
      [status]: {
        description: status === 202 ? 'Accepted' : 'Done',
        content: (response || produces) && { ...mediaTypes(produces), ...json(response) },
      },
      default: { $ref: `#/components/responses/${produces?.includes('text/html') ? 'PageRefusal' : 'Refusal'}` },
    },
  };
}

/** The OpenAPI 3.1 document of a route table, made from the schemas that check its requests. */
export function describeApi(routes: Declared[], url: string) {
  const used = routes.flatMap((route) => [bodyOf(route) ?? [], route.response ?? []].flat());
  const { named, of } = components([...used, ProblemDetails, GatewayError, EventDetail, StatusEvent]);
  const paths = [...Map.groupBy(routes, ({ path }) => path)].map(([path, list]) => [
    path,
    Object.fromEntries(list.map((route) => [route.method.toLowerCase(), operation(route, of)])),
  ]);
  const problems = {
    'application/problem+json': { schema: of(ProblemDetails) },
    'application/json': { schema: of(GatewayError) },
  };
  return {
    openapi: '3.1.0',
    info: { title: 'Belfry', version: manifest.version, description: manifest.description },
    servers: [{ url }],
    paths: Object.fromEntries(paths),
    components: {
      schemas: named,
      parameters: {
        Tenant: header('Belfry-Tenant', 'The tenant that the operator acts for. An API key names its own.'),
        TenantOrAll: header('Belfry-Tenant', 'The tenant that the operator acts for, or `*` for all of them.'),
        IfMatch: header('If-Match', 'The version that was read. If it is no longer current, the answer is 412.'),
        IdempotencyKey: header('Idempotency-Key', 'A repeat with the same key creates nothing more.'),
      },
      responses: {
        Refusal: {
          description: 'The call failed. After a 429 or a 5xx, repeat it with the same key.',
          content: problems,
        },
        PageRefusal: {
          description: 'The call failed. A person may get a page that says why.',
          content: { ...problems, ...mediaTypes(['text/html']) },
        },
      },
      securitySchemes: {
        apiKey: bearer("A tenant's API key. The `admin` scope includes `send` and `read`."),
        operatorKey: bearer("The deployment's operator key."),
        userToken: bearer("A user's token, from POST /v1/tokens."),
      },
    },
  };
}

export const describeEvent = () => ({ title: 'The Detail of an event for Belfry', ...standalone(EventDetail) });
