import { optOut } from '../directory/preferences.ts';
import { type User, userKey } from '../directory/users.ts';
import { handleIn, type Notification, tenantOf } from '../notifications/notification.ts';
import { invalid } from '../platform/problem.ts';
import { decrypt, encrypt } from '../platform/secrets.ts';
import type { Needs } from '../platform/services.ts';

const CONTEXT = ['unsubscribe'];
type Subscription = [tenant: string, handle: string, category: string];

/** Never expires: people unsubscribe from old mail. */
export async function unsubscribeUrl(
  { masterKey, apiUrl }: Needs<'masterKey' | 'apiUrl'>,
  notification: Notification,
): Promise<string> {
  const subscription: Subscription = [tenantOf(notification), handleIn(notification), notification.category];
  return `${apiUrl}/v1/unsubscribe?token=${await encrypt(masterKey, CONTEXT, subscription)}`;
}

export async function readSubscription({ masterKey }: Needs<'masterKey'>, token: string): Promise<Subscription> {
  const subscription = await decrypt<Subscription>(masterKey, CONTEXT, token);
  if (!subscription) throw invalid('token: this unsubscribe link is not complete');
  return subscription;
}

/** Switches email off for the category of the message that held the link. */
export async function unsubscribe(services: Needs<'main' | 'masterKey'>, token: string): Promise<void> {
  const [tenant, handle, category] = await readSubscription(services, token);
  const user = await services.main.get<User>(userKey(tenant, handle));
  if (user) await optOut(services.main, user, category, 'email');
}
