import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { optOut } from '../directory/preferences.ts';
import { type User, userKey } from '../directory/users.ts';
import { handleIn, type Notification, tenantOf } from '../notifications/notification.ts';
import { cache } from '../platform/cache.ts';
import { expr } from '../platform/expression.ts';
import { invalid } from '../platform/problem.ts';
import { decrypt, decryptWith, encrypt, keysFor } from '../platform/secrets.ts';
import type { Needs } from '../platform/services.ts';
import type { Item } from '../platform/table.ts';
import { HOUR } from '../platform/time.ts';

const CONTEXT = ['unsubscribe'];
type Subscription = [tenant: string, handle: string, category: string];

/**
 * Every key that links have been made with, so that a link outlives the master key that it came from. They are stored
 * in the clear: a rotation could lose whatever encrypted them, and all that one can do is switch email off.
 */
interface LinkKeys extends Item {
  keys: Set<string>;
}

const LINK_KEYS = { pk: `unsubscribe#${ALL_TENANTS}`, sk: 'keys' };
const kept = cache<unknown>({ max: 4, ttl: HOUR });

/** Stores the link key of each master key that is listed now. */
export async function keepLinkKeys({ main, masterKey }: Needs<'main' | 'masterKey'>): Promise<void> {
  const keys = (await keysFor(masterKey, CONTEXT)).map((key) => key.toString('base64url'));
  await kept(keys.join(), () => main.update(LINK_KEYS, { more: expr`ADD #keys ${new Set(keys)}` }));
}

/** Never expires: people unsubscribe from old mail. */
export async function unsubscribeUrl(
  services: Needs<'main' | 'masterKey' | 'apiUrl'>,
  notification: Notification,
): Promise<string> {
  const subscription: Subscription = [tenantOf(notification), handleIn(notification), notification.category];
  const [token] = await Promise.all([encrypt(services.masterKey, CONTEXT, subscription), keepLinkKeys(services)]);
  return `${services.apiUrl}/v1/unsubscribe?token=${token}`;
}

export async function readSubscription(
  { main, masterKey }: Needs<'main' | 'masterKey'>,
  token: string,
): Promise<Subscription> {
  const storedKeys = async () =>
    [...((await main.get<LinkKeys>(LINK_KEYS))?.keys ?? [])].map((key) => Buffer.from(key, 'base64url'));
  const subscription =
    (await decrypt<Subscription>(masterKey, CONTEXT, token)) ?? decryptWith<Subscription>(await storedKeys(), token);
  if (!subscription) throw invalid('token: this unsubscribe link is not complete');
  return subscription;
}

/** Switches email off for the category of the message that held the link. */
export async function unsubscribe(services: Needs<'main' | 'masterKey'>, token: string): Promise<void> {
  const [tenant, handle, category] = await readSubscription(services, token);
  const user = await services.main.get<User>(userKey(tenant, handle));
  if (user) await optOut(services.main, user, category, 'email');
}
