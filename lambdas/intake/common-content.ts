import pMap from 'p-map';
import type { Content } from '../notifications/content.ts';
import { shareContent } from '../notifications/content.ts';
import { retainedUntil } from '../notifications/create.ts';
import type { Notification } from '../notifications/notification.ts';
import { cache } from '../platform/cache.ts';
import { fingerprint } from '../platform/ids.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { DAY, HOUR } from '../platform/time.ts';
import type { Send } from './prepare.ts';

type Sharing = Needs<'main' | 'retention'>;

/** Above this, content is cheaper in an item of its own than in a notification that each send rewrites. */
const INLINE_BYTES = 2048;
/** Content that fewer recipients of a batch have in common is personal, and stays in their notifications. */
const SHARE_FROM = 10;

const taskRefs = cache<string>({ max: 500, ttl: HOUR });

/** Stores once what new notifications have in common, and points them at it. */
export function shareCommonContent(services: Sharing, send: Send, notifications: Notification[]): Promise<void> {
  const live = notifications.filter(({ ended }) => !ended);
  const tenant = send.settings.tenant.id;
  return send.task ? shareAcrossTask(services, tenant, send.task, live) : shareWithHolders(services.main, tenant, live);
}

/** The content lists its holders, so that it goes when the last of them is recalled. */
async function shareWithHolders(main: Table, tenant: string, notifications: Notification[]): Promise<void> {
  const share = async (group: Notification[]) => {
    const [first] = group as [Notification];
    const large = first.data !== undefined && Buffer.byteLength(first.data + (first.view ?? '')) > INLINE_BYTES;
    if (group.length > 1 || large)
      pointAt(group, await shareContent(main, tenant, first.sk, first, group), ['view', 'data']);
  };
  await pMap(Map.groupBy(notifications, ({ view }) => view).values(), share, { concurrency: 16 });
}

/** A task has too many holders to list. Its batches share all their content, or else just their data. */
async function shareAcrossTask(
  { main, retention }: Sharing,
  tenant: string,
  task: NonNullable<Send['task']>,
  notifications: Notification[],
): Promise<void> {
  // It must outlast the notifications that are written for as long as this instance remembers it.
  const ttl = retainedUntil(retention + DAY);
  for (const fields of [['view', 'data'], ['data']] as const) {
    const pick = (from: Content): Content => Object.fromEntries(fields.map((field) => [field, from[field]]));
    const candidates = notifications.filter((each) => !each.ref && fields.some((field) => each[field] !== undefined));
    await pMap(
      Map.groupBy(candidates, (each) => `${pick(each).view}\0${each.data}`),
      async ([text, group]) => {
        if (group.length < SHARE_FROM) return;
        const store = () => shareContent(main, tenant, task.id, { ...pick(group[0] as Notification), ttl });
        pointAt(group, await taskRefs(fingerprint(tenant, task.id, task.createdAt, text), store), fields);
      },
    );
  }
}

function pointAt(notifications: Notification[], ref: string, fields: readonly (keyof Content)[]): void {
  for (const notification of notifications) {
    notification.ref = ref;
    for (const field of fields) notification[field] = undefined;
  }
}
