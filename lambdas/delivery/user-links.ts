// The links in a message that let its recipient unsubscribe or change their preferences.
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { handleIn, type Notification, tenantOf } from '../notifications/notification.ts';
import { cache } from '../platform/cache.ts';
import { expr } from '../platform/expression.ts';
import { decrypt, decryptWith, encrypt, keysFor } from '../platform/secrets.ts';
import type { Needs } from '../platform/services.ts';
import type { Item } from '../platform/table.ts';
import { HOUR } from '../platform/time.ts';

const CONTEXT = ['unsubscribe'];
/** An unsubscribe link has the category of its message. Either kind opens the preference page. */
type LinkSubject = [tenant: string, handle: string, category?: string];
type Linking = Needs<'main' | 'masterKey' | 'apiUrl'>;

export const PREFERENCE_PAGE = '/v1/preferences/page';

/**
 * Every key that links have been made with, so that a link outlives the master key that it came from. They are stored
 * in the clear: a rotation could lose whatever encrypted them, and all that one can do is change preferences.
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
async function linkTo(services: Linking, path: string, subject: LinkSubject): Promise<string> {
  const [token] = await Promise.all([encrypt(services.masterKey, CONTEXT, subject), keepLinkKeys(services)]);
  return `${services.apiUrl}${path}?token=${token}`;
}

export const unsubscribeUrl = (services: Linking, notification: Notification) =>
  linkTo(services, '/v1/unsubscribe', [tenantOf(notification), handleIn(notification), notification.category]);

export const preferencesUrl = (services: Linking, notification: Notification) =>
  linkTo(services, PREFERENCE_PAGE, [tenantOf(notification), handleIn(notification)]);

/** Gives undefined for a token that is cut short or forged. */
export async function readLink(
  { main, masterKey }: Needs<'main' | 'masterKey'>,
  token: string,
): Promise<LinkSubject | undefined> {
  const storedKeys = async () =>
    [...((await main.get<LinkKeys>(LINK_KEYS))?.keys ?? [])].map((key) => Buffer.from(key, 'base64url'));
  return (await decrypt<LinkSubject>(masterKey, CONTEXT, token)) ?? decryptWith<LinkSubject>(await storedKeys(), token);
}
