import type { Page } from '../../lambdas/contract/fields.ts';
import { type ConsoleSession, endSession, session } from './session.ts';
import { t } from './words/translate.ts';

/** What the API said was wrong. */
export class ApiRefusal extends Error {
  readonly status: number;
  readonly code?: string;

  constructor(status: number, problem: { code?: string; detail?: string }) {
    super(problem.detail ?? t('The server answered with status {status}.', { status }));
    this.status = status;
    this.code = problem.code;
  }
}

export type QueryParams = Record<string, string | number | undefined>;
type Credentials = Pick<ConsoleSession, 'key'> & Partial<ConsoleSession>;

export function withQuery(path: string, query: QueryParams = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return search ? `${path}?${search}` : path;
}

/** A path whose variable parts stay single segments, whatever was typed into the address bar. */
export const path = (fixed: TemplateStringsArray, ...parts: string[]) =>
  String.raw(fixed, ...parts.map(encodeURIComponent));

export async function reach(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Error(t('The server could not be reached. Check your connection and try again.'));
  });
  if (response.ok) return response;
  throw new ApiRefusal(response.status, await response.json().catch(() => ({})));
}

export async function request(
  url: string,
  init: RequestInit & { headers?: Record<string, string> } = {},
  as: Credentials | undefined = session,
): Promise<Response> {
  const headers = {
    authorization: `Bearer ${as?.key}`,
    ...(as?.tenant && { 'belfry-tenant': as.tenant }),
    ...init.headers,
  };
  try {
    return await reach(url, { ...init, headers });
  } catch (error) {
    if (error instanceof ApiRefusal && error.status === 401 && as === session)
      endSession(new Error(t('Your key has expired or was revoked. Sign in again.')));
    throw error;
  }
}

export const get = async <T>(url: string, query?: QueryParams): Promise<T> =>
  (await request(withQuery(url, query))).json();

export async function getAll<T>(url: string, query?: QueryParams): Promise<T[]> {
  const page = await get<Page<T>>(url, { ...query, limit: 100 });
  return page.cursor ? [...page.items, ...(await getAll<T>(url, { ...query, cursor: page.cursor }))] : page.items;
}

/** The idempotency keys of calls that may or may not have worked, so that pressing the button again doubles nothing. */
const unsettled = new Map<string, string>();

/** `value` may be JSON already. */
export async function send<T = void>(
  method: 'POST' | 'PUT' | 'PATCH' | 'DELETE',
  url: string,
  value: object | string = {},
  as = session,
): Promise<T> {
  const json = typeof value === 'string' ? value : JSON.stringify(value);
  const body = method === 'DELETE' ? undefined : json;
  const call = JSON.stringify([as?.tenant, method, url, body]);
  const key = unsettled.get(call) ?? crypto.randomUUID();
  unsettled.set(call, key);
  const headers = { 'content-type': 'application/json', 'idempotency-key': key };
  const response = await request(url, { method, headers, body }, as).catch((error) => {
    if (error instanceof ApiRefusal && error.status === 400) unsettled.delete(call);
    throw error;
  });
  const answer = response.status === 204 ? undefined : await response.json();
  unsettled.delete(call);
  return answer;
}
