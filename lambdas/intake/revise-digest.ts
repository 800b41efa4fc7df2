import type { User } from '../directory/users.ts';
import { eventsIn } from '../notifications/digests.ts';
import type { Transition } from '../notifications/lifecycle.ts';
import type { Notification } from '../notifications/notification.ts';
import type { Writer } from '../notifications/writer.ts';
import type { Tables } from '../platform/services.ts';
import type { SceneContext } from '../scenes/catalog.ts';
import { summarize } from './close-digest.ts';

/** Renders a digest again without the events that were cancelled after it closed. Gives whether it moved on. */
export async function reviseDigest(
  tables: Tables,
  writer: Writer,
  context: SceneContext,
  user: User | undefined,
  digest: Notification,
): Promise<boolean> {
  const events = await eventsIn(tables, digest);
  const summary = user && events.length ? await summarize(context, user, digest, events) : undefined;
  // An event that is withdrawn meanwhile brings a revision of its own.
  return Boolean(await writer.change(digest, ({ withdrawn }) => withdrawn === digest.withdrawn && revisionBy(summary)));
}

function revisionBy(summary: Transition | undefined): Transition {
  if (summary?.type === 'start') return { type: 'revise', content: summary.content, reason: summary.reason };
  if (summary?.type === 'fail') return { type: 'revise', content: { data: summary.data }, reason: summary.reason };
  return { type: 'cancel' };
}
