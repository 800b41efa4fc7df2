import { marketingWait } from '../delivery/lanes.ts';
import { timezoneOf } from '../directory/locales.ts';
import type { Settings } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { valueAt } from '../intake/route.ts';
import { expr } from '../platform/expression.ts';
import { fingerprint, randomId } from '../platform/ids.ts';
import { nextLocalTime } from '../platform/local-time.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { type Item, newRev } from '../platform/table.ts';
import { DAY, epochSeconds, hasExpired, SECOND } from '../platform/time.ts';
import type { Scene } from '../scenes/catalog.ts';
import { composer, digestData } from '../scenes/compose.ts';
import { type Dispatching, dispatch } from './dispatch.ts';
import { contentFor, end, newNotification, open } from './lifecycle.ts';
import { idOf, keyOfId, type Notification, tenantOf } from './notification.ts';
import { changeNotification, createNotification } from './store.ts';

type Digesting = Dispatching & Needs<'inbox' | 'retention'>;
type Context = { settings: Settings; scene: Scene };

/** Names the digest that a user's events for one scene and digest key now join. */
interface OpenDigest extends Item {
  digest: string;
  closesAt: number;
}

/** A digest is one item, so past either limit a second one opens for the same window. */
const MAX_MEMBERS = 500;
const MAX_BYTES = 150_000;

/** Once true, it stays true, and no join can succeed. */
const isShut = (digest: Notification) =>
  digest.hold !== 'collecting' || (digest.members?.size ?? 0) >= MAX_MEMBERS || (digest.memberBytes ?? 0) >= MAX_BYTES;

/**
 * Puts one event in exactly one digest. The event is stamped with a digest first and then joins it, and is
 * stamped anew only when that digest has shut without it.
 */
export async function gather(services: Digesting, context: Context, user: User, member: Notification): Promise<void> {
  const { inbox } = services;
  for (let notification: Notification | undefined = member; notification?.hold === 'gathering'; ) {
    const { digestId, sk }: Notification = notification;
    const digest: Notification | undefined = digestId
      ? await inbox.get<Notification>(keyOfId(tenantOf(notification), digestId))
      : undefined;
    if (digest && !digest.members?.has(sk) && !isShut(digest)) {
      await inbox.update(digest, {
        set: { rev: newRev() },
        more: expr`ADD #members ${new Set([sk])}, #memberBytes ${Buffer.byteLength(notification.data ?? '')} REMOVE #signal`,
        condition: expr`#hold = ${'collecting'} AND #memberBytes < ${MAX_BYTES} AND (attribute_not_exists(#members) OR (size(#members) < ${MAX_MEMBERS} AND NOT contains(#members, ${sk})))`,
      });
      continue;
    }
    const change: Partial<Notification> = digest?.members?.has(sk)
      ? { hold: undefined, ended: 'digested', deliveries: [] }
      : { digestId: await openDigest(services, context, user, notification, digest?.sk) };
    const unchanged = (now: Notification) => now.hold === 'gathering' && now.digestId === digestId;
    const written = await changeNotification(
      inbox,
      notification,
      (now) => unchanged(now) && Object.assign(now, change),
    );
    notification = written?.notification ?? (await inbox.get<Notification>(notification));
  }
}

async function openDigest(
  services: Digesting,
  { settings, scene }: Context,
  user: User,
  member: Notification,
  shut?: string,
): Promise<string> {
  const { windowSeconds = 0, dailyAt, key: path } = scene.digest ?? {};
  const group = path && valueAt(JSON.parse(member.data ?? '{}'), path);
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
    await dispatch(services, [
      await createNotification(
        services.inbox,
        { ...notification, hold: 'collecting', sendAt, memberBytes: 0 },
        { by: 'writer' },
      ),
    ]);
  }
  return idOf(notification);
}

/** Shuts a digest whose time has come, and sends it with the events that it then has. */
export async function closeDigest(
  services: Digesting,
  { settings, scene }: Context,
  user: User | undefined,
  digest: Notification,
): Promise<void> {
  const { inbox } = services;
  const pacing = digest.lane === 'marketing' && digest.hold === 'collecting';
  const slot = pacing ? await marketingWait(services.main, settings, 'inbox', digest.turn) : undefined;
  if (slot) {
    const defer = (notification: Notification) =>
      notification.hold === 'collecting' && Object.assign(notification, { sendAt: Math.round(slot.at), turn: slot });
    await changeNotification(inbox, digest, defer, { by: 'sweeper' });
    return;
  }
  const seal = (notification: Notification) =>
    notification.hold === 'collecting' && Object.assign(notification, { hold: 'sealed' });
  const sealed =
    (await changeNotification(inbox, digest, seal))?.notification ?? (await inbox.get<Notification>(digest));
  if (sealed?.hold !== 'sealed') return;

  const members = await inbox.getAll<Notification>([...(sealed.members ?? [])].map((sk) => ({ pk: sealed.pk, sk })));
  const events = members
    .filter((member) => !hasExpired(member))
    .sort((a, b) => a.createdAt - b.createdAt)
    .flatMap(({ data }) => data ?? []);
  const summary = user && events.length ? await summarize({ settings, scene }, user, sealed, events) : undefined;

  const send = (notification: Notification) => {
    if (notification.hold !== 'sealed') return false;
    if (!summary) return end(notification, 'cancelled');
    if (!(summary instanceof Problem)) return open(Object.assign(notification, summary), user, scene);
    Object.assign(notification, { hold: undefined, reason: summary.message, data: digestData(events) });
    for (const delivery of notification.deliveries)
      Object.assign(delivery, { status: 'final_failed', reason: summary.code });
    return true;
  };
  await dispatch(services, [await changeNotification(inbox, sealed, send, { by: 'writer' })]);
}

/** No one can shorten a digest that has come out too long, so it shows its latest events, and counts them all. */
async function summarize({ settings, scene }: Context, user: User, digest: Notification, events: string[]) {
  for (let shown = events.length; ; shown = Math.ceil(shown / 2)) {
    const data = digestData(events.slice(-shown), events.length);
    const content = await orProblem(() => contentFor(digest, user, composer(scene, settings.tenant, data), data, {}));
    if (!(content instanceof Problem)) return { ...content, reason: shown < events.length ? 'events_cut' : undefined };
    if (shown === 1 || content.code !== 'render_failed') return content;
  }
}
