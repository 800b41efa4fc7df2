import { adapterOf } from '../channels/adapters.ts';
import { checkContent } from '../channels/check-content.ts';
import type { Outgoing } from '../channels/providers/provider.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import { descriptorOf } from '../contract/vocabulary.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { contentOf } from '../notifications/content.ts';
import type { Notification } from '../notifications/notification.ts';
import type { Needs } from '../platform/services.ts';
import type { Scene } from '../scenes/catalog.ts';
import { composer } from '../scenes/compose.ts';
import { unsubscribeUrl } from './unsubscribe.ts';

export type PreparedMessage = Pick<
  Outgoing<OutsideChannel>,
  'content' | 'priority' | 'lane' | 'unsubscribeUrl' | 'expiresAt'
>;

/**
 * A notification stores its data, not its rendered text, which for an email would be billed again with every status
 * write.
 */
export async function prepareMessage(
  services: Needs<'main' | 'masterKey' | 'apiUrl'>,
  { tenant, user, scene, notification }: { tenant: Tenant; user: User; scene: Scene; notification: Notification },
  channel: OutsideChannel,
): Promise<PreparedMessage> {
  const { data = '{}' } = notification.secret ?? (await contentOf(services.main, notification));
  const hasLink = notification.lane === 'marketing' && descriptorOf(channel).unsubscribeLink;
  const link = hasLink ? await unsubscribeUrl(services, notification) : undefined;
  const compose = composer(scene, tenant, data, { bizId: notification.bizId, unsubscribeUrl: link ?? '' });
  const content = await prepareContent(channel, await checkContent(channel, compose(channel, user), tenant));
  return {
    content,
    priority: notification.priority ?? 'normal',
    lane: notification.lane,
    unsubscribeUrl: link,
    expiresAt: notification.expiresAt,
  };
}

export const prepareContent = async (channel: OutsideChannel, rendered: PreparedMessage['content']) =>
  (await adapterOf(channel)).prepare?.(rendered) ?? rendered;
