import type { Content, Outgoing } from '../channels/providers/provider.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { contentOf } from '../notifications/content.ts';
import type { Row } from '../notifications/notification.ts';
import type { Needs } from '../platform/services.ts';
import type { Scene } from '../scenes/catalog.ts';
import { composer } from '../scenes/compose.ts';
import { unsubscribeUrl } from './unsubscribe.ts';

export type Prepared = Pick<Outgoing<OutsideChannel>, 'content' | 'priority' | 'unsubscribeUrl' | 'expiresAt'>;

/** A row stores its data, not its rendered text, which for an email would be billed again with every status write. */
export async function prepare(
  services: Needs<'main' | 'masterKey' | 'apiUrl'>,
  { tenant, user, scene, row }: { tenant: Tenant; user: User; scene: Scene; row: Row },
  channel: OutsideChannel,
): Promise<Prepared> {
  const { data = '{}' } = await contentOf(services.main, row);
  const link = row.lane === 'marketing' && channel === 'email' ? await unsubscribeUrl(services, row) : undefined;
  const compose = composer(scene, tenant, data, { bizId: row.bizId, unsubscribeUrl: link ?? '' });
  const content = channel === 'email' ? await withText(compose(channel, user)) : compose(channel, user);
  return { content, priority: row.priority ?? 'normal', unsubscribeUrl: link, expiresAt: row.expiresAt };
}

export async function withText(email: Content['email']): Promise<Content['email']> {
  if (email.text || !email.html) return email;
  const { convert } = await import('html-to-text');
  const headings = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
    selector,
    options: { uppercase: false },
  }));
  const selectors = [...headings, { selector: 'img', format: 'skip' }, { selector: 'tr', format: 'block' }];
  return { ...email, text: convert(email.html, { wordwrap: false, selectors, limits: { maxDepth: 100 } }) };
}
