export interface ApiOptions {
  /** Belfry's HTTP URL. */
  apiUrl: string;
  token?: string;
  /** An address on your own site that answers a GET with `{token}`, or with 401 when nobody is signed in. */
  tokenUrl?: string;
  /** Gives a fresh token, or nothing when nobody is signed in. */
  getToken?(): Promise<string | undefined> | string | undefined;
}

/** Calls the API as one user. Once another has signed in it only rejects, so a late answer is never seen. */
export type InboxCall = <Answer>(method: string, path: string, body?: object) => Promise<Answer>;

/** `status` is absent when no answer came. */
export type CallError = Error & { status?: number };

const TIMEOUT_MS = 20_000;

const refusal = (status: number, detail = `HTTP ${status}`): CallError => Object.assign(Error(detail), { status });

/** Tells a renewed token from another user's. Only the server checks the claims. */
function identityOf(token: string): string {
  try {
    const { tenant, sub } = JSON.parse(atob(`${token.split('.')[1]}`.replaceAll('-', '+').replaceAll('_', '/')));
    return `${tenant}/${sub}`;
  } catch {
    return token;
  }
}

async function fetchToken(url: string): Promise<string | undefined> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(url, { credentials: 'include', cache: 'no-store', signal });
  if (response.ok) return (await response.json()).token;
  if (response.status !== 401 && response.status !== 403) throw refusal(response.status);
}

/** Keeps the token. `onUser` runs whenever it comes to stand for someone else; `user` is empty for nobody. */
export function createApi(
  { apiUrl, tokenUrl, getToken = tokenUrl ? () => fetchToken(tokenUrl) : undefined }: ApiOptions,
  onUser: (user: string, call: InboxCall, signal: AbortSignal) => void,
) {
  // Anything else, such as an unset variable, would be read as a path and send the token to the page's own origin.
  if (!/^(https?:\/)?\/./i.test(apiUrl)) throw TypeError("Belfry: set api-url (or apiUrl) to Belfry's HTTP URL");
  let token = '';
  let user = '';
  let refused = '';
  let renewal: Promise<void> | undefined;
  let scope = new AbortController();

  function setToken(next = '') {
    token = next;
    renewal = undefined;
    if (identityOf(token) === user) return;
    user = identityOf(token);
    scope.abort();
    scope = new AbortController();
    onUser(user, callWithin(scope.signal), scope.signal);
  }

  /** Calls made side by side share one renewal, and a token that is set meanwhile wins over it. */
  function renew(): Promise<void> {
    if (renewal) return renewal;
    const mine: Promise<void> = (async () => getToken?.())()
      .then((next) => void (renewal === mine && setToken(next || '')))
      .finally(() => {
        if (renewal === mine) renewal = undefined;
      });
    renewal = mine;
    return mine;
  }

  // Expiry is learnt from a 401 and not from the claims, because the browser's clock may be wrong.
  const callWithin =
    (signal: AbortSignal): InboxCall =>
    async (method, path, body) => {
      for (let tries = 0; tries < 2; tries++) {
        if (token === refused && getToken) await renew();
        signal.throwIfAborted();
        if (token === refused) break;
        const used = token;
        const response = await fetch(`${apiUrl.replace(/\/$/, '')}/v1/${path}`, {
          method,
          headers: { authorization: `Bearer ${used}`, ...(body && { 'content-type': 'application/json' }) },
          body: JSON.stringify(body),
          signal: AbortSignal.timeout(TIMEOUT_MS),
          // Following an item's link marks it read as the page unloads.
          keepalive: method !== 'GET',
        });
        const answer = response.status === 204 ? undefined : await response.json();
        signal.throwIfAborted();
        if (response.ok) return answer;
        if (response.status !== 401) throw refusal(response.status, answer.detail);
        if (used === token) refused = used;
      }
      throw refusal(401);
    };

  return { setToken, renew, token: () => token, renewable: !!getToken };
}
