import type { Outgoing, RenderedContent } from '../channels/providers/provider.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { contentOf } from '../notifications/content.ts';
import type { Notification } from '../notifications/notification.ts';
import type { Needs } from '../platform/services.ts';
import type { Scene } from '../scenes/catalog.ts';
import { composer } from '../scenes/compose.ts';
import { unsubscribeUrl } from './unsubscribe.ts';

export type PreparedMessage = Pick<Outgoing<OutsideChannel>, 'content' | 'priority' | 'unsubscribeUrl' | 'expiresAt'>;

/** A notification stores its data, not its rendered text, which for an email would be billed again with every status write. */
export async function prepareMessage(
  services: Needs<'main' | 'masterKey' | 'apiUrl'>,
  { tenant, user, scene, notification }: { tenant: Tenant; user: User; scene: Scene; notification: Notification },
  channel: OutsideChannel,
): Promise<PreparedMessage> {
  const { data = '{}' } = await contentOf(services.main, notification);
  const link =
    notification.lane === 'marketing' && channel === 'email' ? await unsubscribeUrl(services, notification) : undefined;
  const compose = composer(scene, tenant, data, { bizId: notification.bizId, unsubscribeUrl: link ?? '' });
  const content = channel === 'email' ? await withText(compose(channel, user)) : compose(channel, user);
  return {
    content,
    priority: notification.priority ?? 'normal',
    unsubscribeUrl: link,
    expiresAt: notification.expiresAt,
  };
}

export async function withText(email: RenderedContent['email']): Promise<RenderedContent['email']> {
  if (email.text || !email.html) return email;
  const { convert } = await import('html-to-text');
  const headings = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
    selector,
    options: { uppercase: false },
  }));
  const selectors = [...headings, { selector: 'img', format: 'skip' }, { selector: 'tr', format: 'block' }];
  return { ...email, text: convert(email.html, { wordwrap: false, selectors, limits: { maxDepth: 100 } }) };
}
