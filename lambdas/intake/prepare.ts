import { findUser, handleOf, requireActive, type User } from '../directory/users.ts';
import { wasCancelled } from '../notifications/cancel.ts';
import { contentFor, end, newNotification } from '../notifications/lifecycle.ts';
import { type Notification, notificationKey } from '../notifications/notification.ts';
import { invalid, orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { MAX_AHEAD } from '../platform/time.ts';
import { eventComposer } from '../scenes/compose.ts';
import type { Send } from './route.ts';

/** A part that has been checked and rendered, and of which nothing is stored yet. */
export interface Checked {
  send: Send;
  recipients: { user: User; notification: Notification }[];
  /** One for each recipient that was refused. */
  problems: Problem[];
}

export function checkTimes({ sendAt, expiresAt }: { sendAt?: number; expiresAt?: number }): void {
  if (sendAt === undefined) return;
  if (sendAt > Date.now() + MAX_AHEAD) throw invalid('sendAt: must be at most a year ahead');
  if (expiresAt !== undefined && expiresAt <= sendAt) throw invalid('expiresAt: must be later than sendAt');
}

/** Gives a function that makes a user's notification for this message, with its content and with nothing started. */
export function renderer({ retention }: Needs<'retention'>, { settings, scene, message }: Send, values = message.data) {
  const data = JSON.stringify(values ?? {});
  const compose = eventComposer(scene, settings.tenant, data, { bizId: message.bizId });
  return (at: Key, user: User, cancelled: boolean): Notification => {
    const notification = newNotification(at, settings.tenant, user, scene, message, retention);
    const content = contentFor(notification, user, compose, data, message);
    Object.assign(notification, scene.digest ? { data } : content);
    if (cancelled) end(notification, 'cancelled');
    return notification;
  };
}

export async function checkPart(services: Needs<'main' | 'retention'>, send: Send): Promise<Checked> {
  const { main } = services;
  const { scene, message, key, users } = send;
  const { tenant } = send.settings;
  checkTimes(message);
  const render = renderer(services, send);

  const results = await Promise.all(
    users.map(async (id) => {
      const at = notificationKey(tenant.id, handleOf(tenant.id, id), scene.code, key);
      const [found, cancelled] = await Promise.all([
        findUser(main, tenant.id, id),
        wasCancelled(main, { ...message, ...at, scene: scene.code }),
      ]);
      return orProblem(() => {
        const user = requireActive('to', id, found);
        return { user, notification: render(at, user, cancelled) };
      });
    }),
  );
  return {
    send,
    recipients: results.flatMap((result) => (result instanceof Problem ? [] : [result])),
    problems: results.filter((result) => result instanceof Problem),
  };
}
