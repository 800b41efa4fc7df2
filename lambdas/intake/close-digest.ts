import { composer } from '../channels/compose.ts';
import type { Message } from '../contract/messages.ts';
import { PRIORITIES } from '../contract/vocabulary.ts';
import { startFor } from '../delivery/eligibility.ts';
import { marketingWait } from '../delivery/lanes.ts';
import type { User } from '../directory/users.ts';
import { eventsIn } from '../notifications/digests.ts';
import type { Transition } from '../notifications/lifecycle.ts';
import type { Notification } from '../notifications/notification.ts';
import type { Writer } from '../notifications/writer.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Tables } from '../platform/services.ts';
import type { SceneContext } from '../scenes/catalog.ts';
import { digestData, digestEvent } from '../scenes/digest-data.ts';
import { contentFor } from './content.ts';
/** Shuts a digest whose time has come, and sends it with the events that it then has. Gives whether it moved on. */
export async function closeDigest(
  { main, inbox }: Tables,
  writer: Writer,
  context: SceneContext,
  user: User | undefined,
  digest: Notification,
): Promise<boolean> {
  const isPaced = digest.lane === 'marketing' && digest.hold === 'collecting';
  const slot = isPaced ? await marketingWait(main, context.settings, 'inbox', digest.turn) : undefined;
  if (slot) return Boolean(await writer.change(digest, { type: 'collect', sendAt: slot.at, slot }, { defer: true }));
  const sealed = (await writer.change(digest, { type: 'seal' })) ?? (await inbox.get<Notification>(digest));
  if (sealed?.hold !== 'sealed') return false;

  const events = await eventsIn({ main, inbox }, sealed);
  const outcome: Transition =
    user && events.length ? await summarize(context, user, sealed, events) : { type: 'cancel' };
  return Boolean(await writer.change(sealed, ({ hold }) => hold === 'sealed' && outcome));
}

/** No one can shorten a digest that has come out too long, so it shows its latest events, and counts them all. */
export async function summarize(
  { settings, scene }: SceneContext,
  user: User,
  digest: Notification,
  members: Notification[],
): Promise<Transition> {
  // The digest takes its own fields from its latest event, as it does its data, and is as urgent as any of them.
  const messages = members.map(({ view = '{}' }): Message => JSON.parse(view));
  const events = members.map(({ data = '{}', bizId }, index) => digestEvent(data, { ...messages[index], bizId }));
  const highest = PRIORITIES.findLast((level) => members.some(({ priority = 'normal' }) => priority === level));
  const priority = highest === 'normal' ? undefined : highest;
  for (let shown = events.length; ; shown = Math.ceil(shown / 2)) {
    const data = digestData(events.slice(-shown), events.length);
    const latest = messages.at(-1) ?? {};
    const compose = composer({ settings, scene }, data, { contentType: latest.contentType, onlyChecks: true });
    const content = await orProblem(() => contentFor({ ...digest, priority }, user, compose, data, latest));
    if (!(content instanceof Problem)) {
      return {
        ...startFor(user, scene, digest),
        content: { ...content, priority },
        reason: shown < events.length ? 'events_cut' : undefined,
      };
    }
    if (shown === 1 || content.code !== 'render_failed') {
      return { type: 'fail', code: content.code, reason: content.message, data: digestData(events) };
    }
  }
}
