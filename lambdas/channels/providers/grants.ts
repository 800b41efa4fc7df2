import { LRUCache } from 'lru-cache';
import { beforeSending } from './outcomes.ts';
import type { Outcome } from './provider.ts';

/** Something that a provider hands an account for a while, such as an access token. */
export interface Grant<Value> {
  value: Value;
  /** In epoch milliseconds. */
  until: number;
}

type Ask<Holder, Value> = (account: Holder) => Promise<Grant<Value> | Outcome>;

/**
 * Keeps one grant per account, and has concurrent sends share one request for it. A caller that found its grant
 * useless passes it back as `spent`; that replaces it once, however many callers do the same.
 */
export function grantCache<Holder extends { cacheKey: string }, Value>(ask: Ask<Holder, Value>) {
  const grants = new LRUCache<string, Promise<Grant<Value> | Outcome>>({ max: 1000 });

  function renew(account: Holder) {
    const pending = ask(account).then((answer) => ('kind' in answer ? beforeSending(answer) : answer));
    grants.set(account.cacheKey, pending);
    const forget = () => grants.delete(account.cacheKey);
    pending.then((answer) => 'kind' in answer && forget(), forget);
    return pending;
  }

  return async (account: Holder, spent?: Grant<Value>): Promise<Grant<Value> | Outcome> => {
    const held = grants.get(account.cacheKey);
    if (!held) return renew(account);
    const grant = await held;
    if ('kind' in grant || (grant !== spent && grant.until > Date.now())) return grant;
    const latest = grants.get(account.cacheKey);
    return latest && latest !== held ? latest : renew(account);
  };
}

/** Reads an OAuth-style answer. The token is given up a minute early, so that it cannot expire in flight. */
export function accessToken(answer?: { access_token?: unknown; expires_in?: unknown }): Grant<string> | undefined {
  if (typeof answer?.access_token !== 'string') return undefined;
  return { value: answer.access_token, until: Date.now() + (Number(answer.expires_in) - 60) * 1000 };
}

/** Gives a function that sends with the account's token and, if that is rejected, once more with a new one. */
export function tokenSender<Holder extends { cacheKey: string }>(ask: Ask<Holder, string>, rejections: string[]) {
  const tokenFor = grantCache(ask);
  return async (account: Holder, send: (token: string) => Promise<Outcome>): Promise<Outcome> => {
    const token = await tokenFor(account);
    if ('kind' in token) return token;
    const outcome = await send(token.value);
    if (outcome.kind === 'sent' || !rejections.includes(outcome.code)) return outcome;
    const fresh = await tokenFor(account, token);
    return 'kind' in fresh ? fresh : send(fresh.value);
  };
}
