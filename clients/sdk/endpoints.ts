import type { Page } from '../../lambdas/contract/fields.ts';
import type { CallOptions, Requester } from './http.ts';

export interface PagingQuery {
  /** The size of each page, up to 100. */
  limit?: number;
  cursor?: string;
}

/** Iterating gives every item, and fetches each page as it is reached. */
export interface PagedListing<T> extends AsyncIterable<T> {
  /** The first page, or the one at `cursor`. */
  page(): Promise<Page<T>>;
  all(): Promise<T[]>;
}

export type IdArgs = [id: string];

/** A method and a path. Each `{name}` takes one leading argument. */
type RoutePattern = `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /v1/${string}`;
type Method<Args extends unknown[], Result> = (...args: [...Args, options?: CallOptions]) => Result;

/** API Gateway decodes paths, so an id that needed escaping could lead to another route. */
function segment(name: string, value: unknown): string {
  if (typeof value === 'string' && /^(?!\.+$)\*?[\w:.-]+$/.test(value)) return value;
  throw new TypeError(`${name}: must be letters, digits, _, :, . or -, not ${JSON.stringify(value)}`);
}

function resolve(route: RoutePattern, args: unknown[]) {
  const [method = '', template = ''] = route.split(' ');
  const rest = [...args];
  const path = template.replace(/\{(\w+)\}/g, (_, name) => segment(name, rest.shift()));
  return { method, path, rest: rest as (object | undefined)[] };
}

/** The three shapes that the client's methods have. */
export function endpoints(request: Requester) {
  /** The argument after the ids is the query of a GET, or else the body. */
  const taking =
    <Args extends unknown[], Result = void>(route: RoutePattern): Method<Args, Promise<Result>> =>
    async (...args) => {
      const { method, path, rest } = resolve(route, args);
      return request<Result>(method, path, {
        ...rest[1],
        [method === 'GET' || method === 'DELETE' ? 'query' : 'body']: rest[0],
      });
    };

  /** Takes only ids. */
  const bare =
    <Args extends string[], Result = void>(route: RoutePattern): Method<Args, Promise<Result>> =>
    async (...args) => {
      const { method, path, rest } = resolve(route, args);
      return request<Result>(method, path, rest[0]);
    };

  /** `pageSize` is false for a list that is always short, and takes no `limit`. */
  const listing =
    <Args extends unknown[], Item>(
      route: RoutePattern,
      pageSize: number | false = 100,
    ): Method<Args, PagedListing<Item>> =>
    (...args) => {
      async function page(more?: PagingQuery) {
        const { path, rest } = resolve(route, args);
        const query = { ...rest[0], ...more, limit: (rest[0] as PagingQuery)?.limit ?? (pageSize || undefined) };
        return request<Page<Item>>('GET', path, { ...rest[1], query });
      }
      async function* items() {
        // A page can be empty and still not be the last.
        for (let next = await page(); ; next = await page({ cursor: next.cursor })) {
          yield* next.items;
          if (!next.cursor) return;
        }
      }
      return {
        [Symbol.asyncIterator]: items,
        page: () => page(),
        async all() {
          const found: Item[] = [];
          for await (const item of items()) found.push(item);
          return found;
        },
      };
    };

  return { taking, bare, listing };
}
