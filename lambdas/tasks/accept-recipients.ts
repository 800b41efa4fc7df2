import pMap from 'p-map';
import { marketingWait } from '../delivery/lanes.ts';
import { matches } from '../directory/audiences.ts';
import { handleOf, type User, userKey } from '../directory/users.ts';
import { storeNotification } from '../intake/accept.ts';
import { renderer } from '../intake/prepare.ts';
import { cancelOthers, wasCancelled } from '../notifications/cancel.ts';
import { type Content, shareContent } from '../notifications/content.ts';
import { retainedUntil } from '../notifications/lifecycle.ts';
import type { Notification } from '../notifications/notification.ts';
import { cache } from '../platform/cache.ts';
import { fingerprint } from '../platform/ids.ts';
import { DAY, HOUR } from '../platform/time.ts';
import { columnReader } from '../scenes/columns.ts';
import { failed, isUnwritten, type RecipientResult, skipped } from './batch.ts';
import { type BatchEntry, type BatchRun, forEachEntry, keyFor, resultOf } from './batch-run.ts';
import { followNotifications } from './follow-notifications.ts';

/** With this many users side by side in a shard, one query costs far fewer read units than their keys would. */
const QUERY_FROM = 50;
/** Content that fewer notifications of a batch have in common is personal, and stays in the notifications. */
const SHARE_FROM = 10;

const refs = cache<string>({ max: 500, ttl: HOUR });

/** Gives each of these recipients a notification, by the same rules as a single notification. */
export async function acceptRecipients(run: BatchRun, entries: BatchEntry[]): Promise<void> {
  const { services, task, spec, settings, scene, batch } = run;
  const part = { settings, scene, message: spec.message, key: spec.key, users: [] };
  const users = await readUsers(run, entries);
  const reachable = entries.flatMap((entry) => {
    const user = users.get(entry.recipient.user);
    // An erased user leaves a place with no id.
    entry.next = entry.recipient.user ? whyUnreachable(run, user) : skipped('removed');
    return user && !entry.next ? [{ entry, user: { ...user, ...entry.recipient.addresses } }] : [];
  });
  const candidates = await Promise.all(
    reachable.slice(0, await acquirePermits(run, reachable.length)).map(async (each) => {
      const key = keyFor(run, each.user.id);
      return {
        ...each,
        key,
        cancelled: await wasCancelled(services.main, { ...spec.message, ...key, scene: scene.code }),
      };
    }),
  );

  const common = renderer(services, part);
  const dataOf = spec.columns?.length ? columnReader(scene, spec.columns) : undefined;
  const rendered: { entry: BatchEntry; user: User; notification: Notification }[] = [];
  await forEachEntry(run, candidates, ({ entry, user, key, cancelled }) => {
    const { cells = [], addresses } = entry.recipient;
    const render = dataOf ? renderer(services, part, { ...spec.message.data, ...dataOf(cells) }) : common;
    const own = {
      bulk: true,
      task: { id: task.id, batch: batch.number },
      addresses: cancelled ? undefined : addresses,
    };
    rendered.push({ entry, user, notification: Object.assign(render(key, user, cancelled), own) });
  });
  if (!rendered.length) return;

  const skips = await run.hooks.beforeAccept?.(run, rendered);
  const recipients = rendered.filter(({ entry }, index) => {
    if (skips?.[index]) entry.next = skipped(skips[index]);
    return !entry.next;
  });
  if (!scene.digest)
    await shareAcrossTask(
      run,
      recipients.map(({ notification }) => notification),
    );
  await cancelOthers(
    services,
    part,
    spec.message,
    recipients.map(({ user }) => user.id),
  );
  const taken: BatchEntry[] = [];
  await forEachEntry(run, recipients, async ({ entry, user, notification }) => {
    const written = await storeNotification(services, part, user, notification, 'writer');
    if (!written) return taken.push(entry);
    run.writes.push(written);
    run.created.push(written.notification);
    return Object.assign(entry, { notification: written.notification, next: resultOf(written.notification) });
  });
  await followNotifications(run, taken);
  // Only a notification that its retention has just removed can be gone again.
  for (const entry of taken) if (!entry.notification && isUnwritten(entry.result)) entry.result = skipped('duplicate');
}

/** Users are read when their turn comes, which can be hours after the expansion, so that a late opt-out counts. */
async function readUsers(
  { services: { main }, task, dense }: BatchRun,
  entries: BatchEntry[],
): Promise<Map<string, User>> {
  const keys = entries.map(({ recipient }) => userKey(task.tenant, handleOf(task.tenant, recipient.user)));
  const shards = [...Map.groupBy(keys, ({ pk }) => pk)].map(([partition, inShard]) => {
    if (!dense || inShard.length < QUERY_FROM) return main.getAll<User>(inShard);
    const handles = inShard.map(({ sk }) => sk).sort();
    return main.queryAll<User>({ partition, from: handles[0], to: handles.at(-1) });
  });
  return new Map((await Promise.all(shards)).flat().map((user) => [user.id, user]));
}

function whyUnreachable({ spec: { audience } }: BatchRun, user: User | undefined): RecipientResult | undefined {
  const named = 'users' in audience || 'list' in audience;
  if (!user) return named ? failed('unknown_user', 'This is not a user of this tenant.') : skipped('removed');
  if (!user.active) return skipped('user_inactive');
  return 'topic' in audience && !matches(user, audience) ? skipped('unsubscribed') : undefined;
}

/** How many notifications the marketing throttle lets through now. The batch waits for the rest, so no notification has to. */
async function acquirePermits(run: BatchRun, wanted: number): Promise<number> {
  if (run.scene.lane !== 'marketing') return wanted;
  for (let taken = 0; taken < wanted; taken++) {
    run.slot = await marketingWait(run.services.main, run.settings, 'inbox', taken ? undefined : run.batch.turn);
    if (run.slot) return taken;
  }
  return wanted;
}

/** Stores once what many notifications have in common: all their content, or else just their data. */
async function shareAcrossTask({ services, task }: BatchRun, notifications: Notification[]): Promise<void> {
  // It must outlast the notifications that are written for as long as this instance remembers it.
  const ttl = retainedUntil(services.retention + DAY);
  const share = async (among: Notification[], pick: (notification: Notification) => Content, clear: Content) => {
    const candidates = among.filter(
      (notification) => !notification.ref && (pick(notification).view ?? pick(notification).data) !== undefined,
    );
    const groups = [
      ...Map.groupBy(candidates, (notification) => `${pick(notification).view}\0${pick(notification).data}`),
    ];
    await pMap(groups, async ([text, group]) => {
      if (group.length < SHARE_FROM) return;
      const content = { ...pick(group[0] as Notification), ttl };
      const ref = await refs(fingerprint(task.pk, task.createdAt, text), () =>
        shareContent(services.main, task.tenant, task.id, content),
      );
      for (const notification of group) Object.assign(notification, clear, { ref });
    });
  };
  await share(notifications, ({ view, data }) => ({ view, data }), { view: undefined, data: undefined });
  await share(notifications, ({ data }) => ({ data }), { data: undefined });
}
