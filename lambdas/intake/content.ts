import type { Compose } from '../channels/compose.ts';
import type { Shown } from '../contract/inbox.ts';
import type { Message } from '../contract/messages.ts';
import type { User } from '../directory/users.ts';
import type { Content } from '../notifications/content.ts';
import type { Notification } from '../notifications/notification.ts';
import { isOutside } from '../notifications/notification.ts';
import { Problem } from '../platform/problem.ts';

/**
 * What a notification must store for a user. Outside channels are rendered again when they are sent; rendering them
 * here too refuses bad data while there is still a caller to tell.
 */
export async function contentFor(
  notification: Notification,
  user: User,
  compose: Compose,
  data: string,
  message: Message,
): Promise<Content> {
  const outside = notification.deliveries.filter(isOutside);
  for (const { channel } of outside) await compose(channel, user);
  const content = { data: outside.length ? data : undefined };
  if (outside.length === notification.deliveries.length) return content;

  const { title, body, contentType, link, actions } = await compose('in_app', user);
  const shown: Shown = {
    title: message.title ?? title,
    body: message.body ?? body,
    contentType: message.contentType ?? contentType ?? 'text',
    link: message.link ?? link,
    actions: actions?.filter((action) => action.link),
    sender: message.sender,
    priority: notification.priority ?? 'normal',
    bizType: message.bizType,
    bizId: message.bizId,
    extra: message.extra,
  };
  if (shown.contentType === 'json') requireJson(shown.body);
  return { ...content, view: JSON.stringify(shown) };
}

/** What a message says for itself in the inbox, as JSON, if it says anything. */
export function ownFieldsOf({ title, body, contentType, link, sender, bizType, extra }: Message): string | undefined {
  const json = JSON.stringify({ title, body, contentType, link, sender, bizType, extra });
  return json === '{}' ? undefined : json;
}

export function requireJson(body: string, template: string[] = []): void {
  try {
    JSON.parse(body);
  } catch {
    throw new Problem(
      'refused',
      'render_failed',
      `${[...template, 'body'].join('.')}: is not valid JSON; in a template, print values with the json filter`,
    );
  }
}
