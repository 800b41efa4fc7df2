import { marketingWait } from '../delivery/lanes.ts';
import { matches } from '../directory/audiences.ts';
import { handleOf, type User, userKey } from '../directory/users.ts';
import { accept } from '../intake/accept.ts';
import type { Prepared, Send } from '../intake/prepare.ts';
import { prepare } from '../intake/prepare.ts';
import type { DirectWriter } from '../notifications/writer.ts';
import { Problem } from '../platform/problem.ts';
import { columnReader } from '../scenes/columns.ts';
import { failed, isUnwritten, type RecipientResult, skipped } from './batch.ts';
import { type BatchEntry, type BatchRun, forEachEntry, resultOf } from './batch-run.ts';
import { followNotifications } from './follow-notifications.ts';
import { addressesOf, doubtAboutPhone } from './lists/own-phone.ts';
import { messageToSend } from './secrets.ts';

/** With this many users side by side in a shard, one query costs far fewer read units than their keys would. */
const QUERY_FROM = 50;

/** Gives each of these recipients a notification, by the same steps as a single send. */
export async function acceptRecipients(run: BatchRun, writer: DirectWriter, entries: BatchEntry[]): Promise<void> {
  const { services, task, spec, settings, scene, batch } = run;
  const origin = { id: task.id, batch: batch.number, createdAt: task.createdAt };
  const content = await messageToSend(services.main, task, spec);
  if (!content) {
    for (const entry of entries) entry.next = skipped('secret_gone');
    return;
  }
  const send: Send = { settings, scene, ...content, attachments: spec.attachments, key: spec.key, task: origin };
  const recipients = await prepareRecipients(run, send, entries);
  const accepted = await accept(services, writer, send, recipients, (all, work) => forEachEntry(run, all, work));

  for (const { entry, notification } of accepted.filter(({ duplicate }) => !duplicate)) {
    run.created.push(notification);
    entry.notification = notification;
    entry.next = resultOf(notification);
  }
  const taken = accepted.filter(({ duplicate }) => duplicate).map(({ entry }) => entry);
  await followNotifications(run, writer, taken);
  // Only a notification that its retention has just removed can be gone again.
  for (const entry of taken) if (!entry.notification && isUnwritten(entry.result)) entry.result = skipped('duplicate');
}

/** Gives those who can have their notification now, and notes on the others why they get none. */
async function prepareRecipients(run: BatchRun, send: Send, entries: BatchEntry[]) {
  const { services, spec, scene, hooks } = run;
  const users = await readUsers(run, entries);
  for (const entry of entries) {
    // An erased user leaves a place with no id.
    entry.next = entry.recipient.user ? whyUnreachable(run, users.get(entry.recipient.user)) : skipped('removed');
    const user = users.get(entry.recipient.user);
    entry.next ??= user && doubtAboutPhone(entry.recipient, user);
  }
  const reachable = entries.filter(({ next }) => !next);
  const admitted = reachable.slice(0, await acquirePermits(run, reachable.length));

  const dataOf = spec.columns?.length ? columnReader(scene, spec.columns) : undefined;
  const addressees = admitted.map(({ recipient }) => ({
    user: recipient.user,
    addresses: addressesOf(recipient, users.get(recipient.user)),
    data: dataOf?.(recipient.cells ?? []),
    sortKey: hooks.sortKey?.(run),
  }));
  const results = await prepare(services, send, addressees, users);
  run.cutShort = results.length < admitted.length;
  const prepared = admitted.slice(0, results.length).flatMap((entry, index) => {
    const result = results[index] as Prepared | Problem;
    if (!(result instanceof Problem)) return { ...result, entry };
    entry.next = failed(result.code, result.message);
    return [];
  });

  const amended = prepared.length ? await hooks.beforeAccept?.(run, prepared) : undefined;
  return prepared.flatMap((recipient, index) => {
    const notification = amended?.[index] ?? recipient.notification;
    if (!('skip' in notification)) return { ...recipient, notification };
    recipient.entry.next = skipped(notification.skip);
    return [];
  });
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

/**
 * How many notifications the marketing throttle lets through now. The batch waits for the rest, so no notification has
 * to.
 */
async function acquirePermits(run: BatchRun, wanted: number): Promise<number> {
  if (run.scene.lane !== 'marketing') return wanted;
  for (let taken = 0; taken < wanted; taken++) {
    run.slot = await marketingWait(run.services.main, run.settings, 'inbox', taken ? undefined : run.batch.turn);
    if (run.slot) return taken;
  }
  return wanted;
}
