import pMap from 'p-map';
import { marketingWait } from '../delivery/lanes.ts';
import type { User } from '../directory/users.ts';
import { cancelOthers } from '../notifications/cancel.ts';
import { releaseContent, shareContent } from '../notifications/content.ts';
import { gather } from '../notifications/digests.ts';
import { type HandingOn, handOn } from '../notifications/dispatch.ts';
import { open } from '../notifications/lifecycle.ts';
import { idOf, type Row } from '../notifications/notification.ts';
import { createRow, type Written } from '../notifications/store.ts';
import { isNamed } from '../platform/aws.ts';
import { expr } from '../platform/expression.ts';
import { log } from '../platform/log.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { newRev } from '../platform/table.ts';
import type { Checked } from './prepare.ts';
import type { Part } from './route.ts';

export type Accepting = HandingOn & Needs<'inbox' | 'retention'>;

export interface Acceptance {
  id: string;
  user: string;
  scene: string;
  duplicate: boolean;
}

/** Above this, content is cheaper in an item of its own than in a row that each send rewrites. */
const INLINE_BYTES = 2048;

/** Stores each notification with one write. Every step can be repeated, so a crash at any point is harmless. */
export async function acceptPart(services: Accepting, checked: Checked): Promise<Acceptance[]> {
  const { part, recipients } = checked;
  const { scene } = part;
  if (!scene.digest) await shareCommonContent(services, checked);
  // Marketing can come in floods, and the stream that carries orders is first in, first out.
  const by = scene.lane === 'marketing' ? 'writer' : 'relay';
  const writes = await pMap(recipients, ({ user, row }) => storeRow(services, part, user, row, by), {
    concurrency: 25,
  });
  if (by === 'writer') await handOn(services, writes);
  if (!part.message.draft)
    await cancelOthers(
      services,
      part,
      part.message,
      recipients.map(({ user }) => user.id),
    );
  return recipients.map(({ user, row }, index) => ({
    id: idOf(row),
    user: user.id,
    scene: scene.code,
    duplicate: !writes[index],
  }));
}

async function shareCommonContent({ main }: Accepting, { part, recipients }: Checked): Promise<void> {
  const live = recipients.map(({ row }) => row).filter(({ ended }) => !ended);
  const groups = [...Map.groupBy(live, ({ view }) => view).values()];
  await pMap(
    groups,
    async (rows) => {
      const [first] = rows as [Row];
      const large = first.data !== undefined && Buffer.byteLength(first.data + (first.view ?? '')) > INLINE_BYTES;
      if (rows.length === 1 && !large) return;
      const ref = await shareContent(main, part.settings.tenant.id, first.sk, first, rows);
      for (const row of rows) Object.assign(row, { ref, view: undefined, data: undefined });
    },
    { concurrency: 16 },
  );
}

export async function storeRow(
  services: Accepting,
  part: Part,
  user: User,
  row: Row,
  by: 'writer' | 'relay',
): Promise<Written | undefined> {
  const { main, inbox } = services;
  if (!row.ended) await holdOrOpen(services, part, user, row);
  const written = await createRow(inbox, row, { by }).catch((error) => {
    if (!isNamed(error, 'ItemCollectionSizeLimitExceededException')) throw error;
    throw new Problem('refused', 'inbox_full', `to: the inbox of ${JSON.stringify(user.id)} has reached 10 GB`);
  });
  const stored =
    written?.row ??
    (await inbox.update<Row>(row, {
      set: { rev: newRev() },
      more: expr`ADD #duplicates ${1} REMOVE #signal`,
      condition: expr`attribute_exists(#pk)`,
    }));
  log(written ? 'accepted' : 'duplicate', { tenant: part.settings.tenant.id, id: idOf(row) });
  if (row.ref && !row.task && (stored?.ended || stored?.ref !== row.ref)) await releaseContent(main, row, row.ref);
  if (written?.row.hold === 'gathering') await gather(services, part, user, written.row);
  return written;
}

async function holdOrOpen(
  { main }: Accepting,
  { settings, scene, message }: Part,
  user: User,
  row: Row,
): Promise<void> {
  const { draft, sendAt = 0 } = message;
  if (draft) Object.assign(row, { hold: 'draft', sendAt: message.sendAt });
  else if (sendAt > Date.now()) Object.assign(row, { hold: 'scheduled', sendAt });
  else if (scene.digest) row.hold = 'gathering';
  else {
    // A task's batch has taken the row's turn already.
    const turn = scene.lane === 'marketing' && !row.task ? await marketingWait(main, settings, 'inbox') : undefined;
    if (turn) Object.assign(row, { hold: 'scheduled', sendAt: Math.round(turn.at), turn });
    else open(row, user, scene);
  }
}
