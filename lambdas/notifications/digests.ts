import pMap from 'p-map';
import { timezoneOf } from '../directory/locales.ts';
import type { User } from '../directory/users.ts';
import { expr } from '../platform/expression.ts';
import { fingerprint, randomId } from '../platform/ids.ts';
import { parseAsWritten } from '../platform/json.ts';
import { nextLocalTime } from '../platform/local-time.ts';
import type { Needs, Tables } from '../platform/services.ts';
import { type Item, newRev } from '../platform/table.ts';
import { DAY, epochSeconds, hasExpired, SECOND } from '../platform/time.ts';
import type { SceneContext } from '../scenes/catalog.ts';
import { valueAt } from '../scenes/data-path.ts';
import { wasCancelled } from './cancel-markers.ts';
import { newNotification } from './create.ts';
import type { Dispatching } from './dispatch.ts';
import type { Transition } from './lifecycle.ts';
import { mustTransition } from './lifecycle.ts';
import { idOf, keyOfId, type Notification, tenantOf } from './notification.ts';
import { PAUSE_COVERED } from './retention.ts';
import { taskStateOf } from './task-state.ts';
import type { Writer } from './writer.ts';
import { withWriter } from './writer.ts';

type Digesting = Dispatching & Needs<'main' | 'inbox' | 'retention'>;

/** Names the digest that a user's events for one scene and digest key now join. */
interface OpenDigest extends Item {
  digest: string;
  closesAt: number;
}

/** A digest is one item, so past either limit a second one opens for the same window. */
const MAX_MEMBERS = 500;
const MAX_BYTES = 150_000;

const bytesOf = ({ data = '', view = '', bizId = '' }: Notification) => Buffer.byteLength(data + view + bizId);

/** Once true, it stays true, and no join can succeed. */
const isShut = (digest: Notification) =>
  digest.hold !== 'collecting' || (digest.members?.size ?? 0) >= MAX_MEMBERS || (digest.memberBytes ?? 0) >= MAX_BYTES;

/** A digest is rendered again if an event is cancelled, so it needs them all until its last channel has had its turn. */
function needsEventsUntil({ sendAt = 0, lane, deliveries }: Notification): number {
  const waits = deliveries.reduce((sum, each) => sum + (each.afterSeconds ?? 0) + (each.receiptSeconds ?? 0), 0);
  return Math.max(sendAt, Date.now()) + waits * SECOND + (lane === 'marketing' ? PAUSE_COVERED : DAY);
}

/**
 * Puts one event in exactly one digest. The event is stamped with a digest first and then joins it, and is
 * stamped anew only when that digest has shut without it.
 */
export async function gather(
  services: Digesting,
  writer: Writer,
  context: SceneContext,
  user: User,
  member: Notification,
): Promise<void> {
  const { inbox } = services;
  for (let notification: Notification | undefined = member; notification?.hold === 'gathering'; ) {
    const { digestId, sk }: Notification = notification;
    const digest: Notification | undefined = digestId
      ? await inbox.get<Notification>(keyOfId(tenantOf(notification), digestId))
      : undefined;
    if (digest && !digest.members?.has(sk) && !isShut(digest)) {
      await inbox.update(digest, {
        set: { rev: newRev() },
        more: expr`ADD #members ${new Set([sk])}, #memberBytes ${bytesOf(notification)} REMOVE #signal`,
        condition: expr`#hold = ${'collecting'} AND #memberBytes < ${MAX_BYTES} AND (attribute_not_exists(#members) OR (size(#members) < ${MAX_MEMBERS} AND NOT contains(#members, ${sk})))`,
      });
      continue;
    }
    const next: Transition = digest?.members?.has(sk)
      ? { type: 'digested', until: needsEventsUntil(digest) }
      : { type: 'gather', digestId: await openDigest(services, context, user, notification, digest?.sk) };
    const ifUnchanged = (now: Notification) => now.hold === 'gathering' && now.digestId === digestId && next;
    notification = (await writer.change(notification, ifUnchanged)) ?? (await inbox.get<Notification>(notification));
  }
}

async function openDigest(
  services: Digesting,
  { settings, scene }: SceneContext,
  user: User,
  member: Notification,
  shut?: string,
): Promise<string> {
  const { windowSeconds = 0, dailyAt, key: path } = scene.digest ?? {};
  const group = path && valueAt(parseAsWritten(member.data ?? '{}'), path);
  const key = {
    pk: `digest#${member.pk}`,
    sk: fingerprint(scene.code, typeof group === 'number' ? String(group) : group),
  };
  const { item } = await services.main.change<OpenDigest>(key, async (current) => {
    const now = Date.now();
    const running = current && current.closesAt > now ? current : undefined;
    if (running && running.digest !== shut) return undefined;
    const next = dailyAt
      ? await nextLocalTime(dailyAt, timezoneOf(settings.tenant, user), now)
      : now + windowSeconds * SECOND;
    const closesAt = running?.closesAt ?? next;
    return { ...key, digest: randomId(), closesAt, ttl: epochSeconds(closesAt + DAY) };
  });
  const { digest: sk, closesAt: sendAt } = item as OpenDigest;
  const notification = newNotification(
    { pk: member.pk, sk },
    settings.tenant,
    user,
    scene,
    { sendAt },
    services.retention,
  );
  if (!(await services.inbox.get(notification))) {
    await withWriter(services, (writer) => writer.create(mustTransition(notification, { type: 'collect', sendAt })));
  }
  return idOf(notification);
}

/** A digest's events that still have their content, apart by whether a cancel of their key or task has stopped them. */
export async function readEvents({ main, inbox }: Tables, { pk, members = new Set() }: Notification) {
  const stored = await inbox.getAll<Notification>([...members].map((sk) => ({ pk, sk })));
  const events = stored.filter(({ data }) => data !== undefined);
  const isStopped = async (event: Notification) => {
    const [cancelled, taskState] = await Promise.all([wasCancelled(main, event), taskStateOf(main, event)]);
    return cancelled || taskState === 'cancelled' || taskState === 'recalled';
  };
  const stopped = await Promise.all(events.map(isStopped));
  return { live: events.filter((_, index) => !stopped[index]), stopped: events.filter((_, index) => stopped[index]) };
}

/** A sealed digest's events, oldest first, without those that have since been cancelled or have expired. */
export async function eventsIn(tables: Tables, digest: Notification): Promise<Notification[]> {
  const { live } = await readEvents(tables, digest);
  return live.filter((event) => !hasExpired(event)).sort((a, b) => a.createdAt - b.createdAt);
}

/** Tells a digest that has already closed that this event of it has been cancelled. An open one finds out by itself. */
export async function withdrawFromDigest(writer: Writer, event: Notification): Promise<void> {
  if (!event.digestId) return;
  const digest = keyOfId(tenantOf(event), event.digestId);
  await writer.change(digest, ({ members }) => members?.has(event.sk) && { type: 'withdraw' });
}

/** Keeps the events of a digest that a pause holds back for as long as the digest. */
export async function keepEvents(writer: Writer, digest: Notification): Promise<void> {
  const keep = { type: 'digested', until: needsEventsUntil(digest) } as const;
  const keepOne = (sk: string) => writer.change({ pk: digest.pk, sk }, ({ ended }) => ended === 'digested' && keep);
  await pMap(digest.members ?? [], keepOne, { concurrency: 16 });
}
