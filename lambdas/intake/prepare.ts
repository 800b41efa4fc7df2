import type { Addresses } from '../contract/addresses.ts';
import type { Attached } from '../contract/attachments.ts';
import type { Message } from '../contract/messages.ts';
import type { User } from '../directory/users.ts';
import { findUser, handleOf, requireActive } from '../directory/users.ts';
import { wasCancelled } from '../notifications/cancel-markers.ts';
import { newNotification } from '../notifications/create.ts';
import { mustTransition } from '../notifications/lifecycle.ts';
import type { Notification } from '../notifications/notification.ts';
import { notificationKey } from '../notifications/notification.ts';
import { invalid, orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { MAX_AHEAD } from '../platform/time.ts';
import type { SceneContext } from '../scenes/catalog.ts';
import { eventComposer } from '../scenes/compose.ts';
import { checkChannels } from './check-channels.ts';
import { contentFor, ownFieldsOf } from './content.ts';
import { rendererFor } from './secrets.ts';

/** One scene's message in one tenant, whoever it goes to. */
export interface Send extends SceneContext {
  message: Message;
  /** With the scene, it names each recipient's notification. */
  key: string;
  /** The message's own, once they are checked and stored. */
  attachments?: Attached[];
  /** The paths of the secrets in its data. */
  secrets?: string[];
  /** The batch of a task that sends it. */
  task?: { id: string; batch: number; createdAt: number };
}

export interface Addressee {
  user: string;
  /** From an uploaded list: more template data, and addresses that stand in for the user's own. */
  data?: Record<string, unknown>;
  addresses?: Addresses;
  /** In place of the one that is made from the scene and the key. */
  sortKey?: string;
}

/** A notification that has been checked and rendered, and is not stored yet. */
export interface Prepared {
  user: User;
  notification: Notification;
}

export function checkTimes({ sendAt, expiresAt }: { sendAt?: number; expiresAt?: number }): void {
  if (sendAt === undefined) return;
  if (sendAt > Date.now() + MAX_AHEAD) throw invalid('sendAt: must be at most a year ahead');
  if (expiresAt !== undefined && expiresAt <= sendAt) throw invalid('expiresAt: must be later than sendAt');
}

export function keyFor(tenant: string, scene: string, key: string, { user, sortKey }: Addressee): Key {
  const { pk, sk } = notificationKey(tenant, handleOf(tenant, user), scene, key);
  return { pk, sk: sortKey ?? sk };
}

/**
 * Gives each addressee's notification, or the problem with it. It writes nothing, so a caller can still refuse the
 * whole request. `known` has the users that the caller has already read.
 */
export function prepare(
  { main, retention }: Needs<'main' | 'retention'>,
  { settings: { tenant }, scene, message, key, task, attachments, secrets }: Send,
  addressees: Addressee[],
  known?: Map<string, User>,
): Promise<(Prepared | Problem)[]> {
  const rendererOf = (own?: Addressee['data']) =>
    rendererFor({ scene, message, secrets }, { ...message.data, ...own }, (data) =>
      eventComposer(scene, tenant, data, message),
    );
  const common = rendererOf();

  async function prepareOne(addressee: Addressee): Promise<Prepared> {
    const { user: id, addresses } = addressee;
    const at = keyFor(tenant.id, scene.code, key, addressee);
    const [found, cancelled] = await Promise.all([
      known?.get(id) ?? findUser(main, tenant.id, id),
      wasCancelled(main, { ...message, ...at, scene: scene.code }),
    ]);
    const user = { ...requireActive('to', id, found), ...addresses };
    const { data, compose, secret } = addressee.data ? rendererOf(addressee.data) : common;
    const blank = newNotification(at, tenant, user, scene, message, retention);
    const content = contentFor(blank, user, compose, data, message);
    await checkChannels(scene, tenant, compose, user);
    const notification: Notification = {
      ...blank,
      attachments,
      secret,
      // An event for a digest is rendered only to check it, and keeps what the digest will need.
      ...(scene.digest ? { data, view: ownFieldsOf(message) } : content),
      ...(task && { bulk: true, task: { id: task.id, batch: task.batch }, addresses }),
    };
    return { user, notification: cancelled ? mustTransition(notification, { type: 'cancel' }) : notification };
  }
  const censored = (result: Prepared | Problem) => (result instanceof Problem && common.censor?.(result)) || result;
  return Promise.all(addressees.map((addressee) => orProblem(() => prepareOne(addressee)).then(censored)));
}
