import type { Message } from '../contract/messages.ts';
import type { SceneDefinition } from '../contract/scenes.ts';
import { parseAsWritten } from '../platform/json.ts';

/** The fields of a message that a digest keeps for each of its events. */
export const DIGEST_FIELDS = ['bizId', 'title', 'body', 'link', 'extra'] as const;
type DigestFields = Pick<Message, (typeof DIGEST_FIELDS)[number]>;

/** One event as a digest's templates see it: its data, over the message's own fields. */
export const digestEvent = (data: string, { bizId, title, body, link, extra }: DigestFields): string =>
  JSON.stringify({ bizId, title, body, link, extra, ...parseAsWritten(data) });

/** What a digest's templates see: the latest event's data, with `events` and `count`. */
export const digestData = (events: string[], count = events.length): string =>
  JSON.stringify({ ...parseAsWritten(events.at(-1) ?? '{}'), events: events.map(parseAsWritten), count });

/** What the templates see of one message. A digest scene sees it as a digest of one. */
export const eventData = (scene: Pick<SceneDefinition, 'digest'>, data: string, message: DigestFields): string =>
  scene.digest ? digestData([digestEvent(data, message)]) : data;
