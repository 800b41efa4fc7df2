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
import { type HandingOn, handOn } from './dispatch.ts';
import { blankRow, contentFor, end, open } from './lifecycle.ts';
import { idOf, keyOfId, type Row, tenantOf } from './notification.ts';
import { changeRow, createRow } from './store.ts';

type Digesting = HandingOn & Needs<'inbox' | 'retention'>;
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
const isShut = (digest: Row) =>
  digest.hold !== 'collecting' || (digest.members?.size ?? 0) >= MAX_MEMBERS || (digest.memberBytes ?? 0) >= MAX_BYTES;

/**
 * Puts one event in exactly one digest. The event is stamped with a digest first and then joins it, and is
 * stamped anew only when that digest has shut without it.
 */
export async function gather(services: Digesting, context: Context, user: User, member: Row): Promise<void> {
  const { inbox } = services;
  for (let row: Row | undefined = member; row?.hold === 'gathering'; ) {
    const { digestId, sk }: Row = row;
    const digest: Row | undefined = digestId ? await inbox.get<Row>(keyOfId(tenantOf(row), digestId)) : undefined;
    if (digest && !digest.members?.has(sk) && !isShut(digest)) {
      await inbox.update(digest, {
        set: { rev: newRev() },
        more: expr`ADD #members ${new Set([sk])}, #memberBytes ${Buffer.byteLength(row.data ?? '')} REMOVE #signal`,
        condition: expr`#hold = ${'collecting'} AND #memberBytes < ${MAX_BYTES} AND (attribute_not_exists(#members) OR (size(#members) < ${MAX_MEMBERS} AND NOT contains(#members, ${sk})))`,
      });
      continue;
    }
    const change: Partial<Row> = digest?.members?.has(sk)
      ? { hold: undefined, ended: 'digested', deliveries: [] }
      : { digestId: await openDigest(services, context, user, row, digest?.sk) };
    const unchanged = (now: Row) => now.hold === 'gathering' && now.digestId === digestId;
    const written = await changeRow(inbox, row, (now) => unchanged(now) && Object.assign(now, change));
    row = written?.row ?? (await inbox.get<Row>(row));
  }
}

async function openDigest(
  services: Digesting,
  { settings, scene }: Context,
  user: User,
  member: Row,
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
  const row = blankRow({ pk: member.pk, sk }, settings.tenant, user, scene, { sendAt }, services.retention);
  if (!(await services.inbox.get(row))) {
    await handOn(services, [
      await createRow(services.inbox, { ...row, hold: 'collecting', sendAt, memberBytes: 0 }, { by: 'writer' }),
    ]);
  }
  return idOf(row);
}

/** Shuts a digest whose time has come, and sends it with the events that it then has. */
export async function closeDigest(
  services: Digesting,
  { settings, scene }: Context,
  user: User | undefined,
  digest: Row,
): Promise<void> {
  const { inbox } = services;
  const pacing = digest.lane === 'marketing' && digest.hold === 'collecting';
  const turn = pacing ? await marketingWait(services.main, settings, 'inbox', digest.turn) : undefined;
  if (turn) {
    const defer = (row: Row) => row.hold === 'collecting' && Object.assign(row, { sendAt: Math.round(turn.at), turn });
    await changeRow(inbox, digest, defer, { by: 'sweeper' });
    return;
  }
  const seal = (row: Row) => row.hold === 'collecting' && Object.assign(row, { hold: 'sealed' });
  const sealed = (await changeRow(inbox, digest, seal))?.row ?? (await inbox.get<Row>(digest));
  if (sealed?.hold !== 'sealed') return;

  const members = await inbox.getAll<Row>([...(sealed.members ?? [])].map((sk) => ({ pk: sealed.pk, sk })));
  const events = members
    .filter((member) => !hasExpired(member))
    .sort((a, b) => a.createdAt - b.createdAt)
    .flatMap(({ data }) => data ?? []);
  const summary = user && events.length ? await summarize({ settings, scene }, user, sealed, events) : undefined;

  const send = (row: Row) => {
    if (row.hold !== 'sealed') return false;
    if (!summary) return end(row, 'cancelled');
    if (!(summary instanceof Problem)) return open(Object.assign(row, summary), user, scene);
    Object.assign(row, { hold: undefined, reason: summary.message, data: digestData(events) });
    for (const delivery of row.deliveries) Object.assign(delivery, { status: 'final_failed', reason: summary.code });
    return true;
  };
  await handOn(services, [await changeRow(inbox, sealed, send, { by: 'writer' })]);
}

/** No one can shorten a digest that has come out too long, so it shows its latest events, and counts them all. */
async function summarize({ settings, scene }: Context, user: User, digest: Row, events: string[]) {
  for (let shown = events.length; ; shown = Math.ceil(shown / 2)) {
    const data = digestData(events.slice(-shown), events.length);
    const content = await orProblem(() => contentFor(digest, user, composer(scene, settings.tenant, data), data, {}));
    if (!(content instanceof Problem)) return { ...content, reason: shown < events.length ? 'events_cut' : undefined };
    if (shown === 1 || content.code !== 'render_failed') return content;
  }
}
