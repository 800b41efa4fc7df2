import { composer, hasPreferencesLink, hasUnsubscribeLink } from '../channels/compose.ts';
import type { Outgoing } from '../channels/providers/provider.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { User } from '../directory/users.ts';
import { contentOf } from '../notifications/content.ts';
import type { Notification } from '../notifications/notification.ts';
import type { Needs } from '../platform/services.ts';
import type { SceneContext } from '../scenes/catalog.ts';
import { preferencesUrl, unsubscribeUrl } from './user-links.ts';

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
  { settings, user, scene, notification }: SceneContext & { user: User; notification: Notification },
  channel: OutsideChannel,
): Promise<PreparedMessage> {
  const { data = '{}' } = notification.secret ?? (await contentOf(services.main, notification));
  const link = hasUnsubscribeLink(scene, channel) ? await unsubscribeUrl(services, notification) : undefined;
  const page = hasPreferencesLink(scene, channel) ? await preferencesUrl(services, notification) : undefined;
  const compose = composer({ settings, scene }, data, {
    bizId: notification.bizId,
    unsubscribeUrl: link,
    preferencesUrl: page,
  });
  const content = await compose(channel, user);
  return {
    content,
    priority: notification.priority ?? 'normal',
    lane: notification.lane,
    unsubscribeUrl: link,
    expiresAt: notification.expiresAt,
  };
}
