import { setImmediate as letOthersRun } from 'node:timers/promises';
import { composer } from '../channels/compose.ts';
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
import { checkData } from '../scenes/check-data.ts';
import { eventData } from '../scenes/digest-data.ts';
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

/** All the rendering of one call to `prepare`. It leaves a function time to store what it has. */
const RENDERING_MS = 5000;
/** Other tenants' events share the instance, so they get a turn this often. */
const TURN_MS = 50;

/**
 * Gives each addressee's notification, or the problem with it. The list ends early if the templates are too slow for
 * them all. It writes nothing, so a caller can still refuse the whole request. `known` has the users that the caller has
 * already read.
 */
export async function prepare(
  { main, retention }: Needs<'main' | 'retention'>,
  send: Send,
  addressees: Addressee[],
  known?: Map<string, User>,
): Promise<(Prepared | Problem)[]> {
  const { settings, scene, message, key, task, attachments } = send;
  const { tenant } = settings;
  const options = { bizId: message.bizId, contentType: message.contentType, onlyChecks: true };
  const rendererOf = async (own?: Addressee['data']) => {
    const given = { ...message.data, ...own };
    if (scene.schema) await checkData(scene, JSON.stringify(given), Boolean(own));
    return rendererFor(send, given, (data) => composer(send, eventData(scene, data, message), options));
  };
  let common: ReturnType<typeof rendererOf> | undefined;

  async function read(addressee: Addressee) {
    const at = keyFor(tenant.id, scene.code, key, addressee);
    const [found, cancelled] = await Promise.all([
      known?.get(addressee.user) ?? findUser(main, tenant.id, addressee.user),
      wasCancelled(main, { ...message, ...at, scene: scene.code }),
    ]);
    return { ...addressee, at, found, cancelled };
  }

  async function prepareOne(addressee: Awaited<ReturnType<typeof read>>): Promise<Prepared> {
    const { user: id, addresses, at, found, cancelled } = addressee;
    const user = { ...requireActive('to', id, found), ...addresses };
    if (!addressee.data) common ??= rendererOf();
    const { data, compose, secret, censor } = await (common && !addressee.data ? common : rendererOf(addressee.data));
    const blank = newNotification(at, tenant, user, scene, message, retention);
    const content = await orProblem(() => contentFor(blank, user, compose, data, message));
    if (content instanceof Problem) throw censor?.(content) ?? content;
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

  const results: (Prepared | Problem)[] = [];
  let [spent, turnEnds] = [0, TURN_MS];
  for (const addressee of await Promise.all(addressees.map(read))) {
    if (spent > RENDERING_MS) break;
    if (spent > turnEnds) {
      turnEnds = spent + TURN_MS;
      await letOthersRun();
    }
    const started = performance.now();
    results.push(await orProblem(() => prepareOne(addressee)));
    spent += performance.now() - started;
  }
  return results;
}
