// Keeps the values that a scene marks as secret out of all that is stored for longer than a send takes.

import type { Compose } from '../channels/compose.ts';
import { chainsOf } from '../contract/chains.ts';
import type { Message } from '../contract/messages.ts';
import { isOutsideChannel } from '../contract/vocabulary.ts';
import type { Notification } from '../notifications/notification.ts';
import { Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { DAY, SECOND } from '../platform/time.ts';
import { loadScene, type Scene, type SceneEntry } from '../scenes/catalog.ts';
import { MASK } from '../scenes/liquid/values.ts';

/** How long a secret waits to be sent, if its message does not expire. */
const KEPT_FOR = DAY;

/** An event's scenes all get the same data, so what is a secret to one is a secret to all. */
export async function secretsOf(main: Table, tenant: string, started: SceneEntry[]): Promise<string[]> {
  const scenes = await Promise.all(started.map(({ version }) => loadScene(main, tenant, version)));
  return scenes.flatMap(({ secrets = [] }) => secrets);
}

/** `data` with a mask for each value at or below one of `paths`, and those values. A path reaches into lists. */
export function maskSecrets<T>(data: T, paths: string[]): { masked: T; values: string[] } {
  const values: string[] = [];
  function mask(value: unknown, path: string[]): unknown {
    const [step, ...rest] = path;
    if (value === null || value === undefined || value === '' || value === MASK) return value;
    if (Array.isArray(value)) return value.map((each, index) => mask(each, step === String(index) ? rest : path));
    if (typeof value === 'object' && !JSON.isRawJSON(value)) {
      const entries = Object.entries(value);
      return Object.fromEntries(
        entries.map(([name, each]) => [name, (step ?? name) === name ? mask(each, rest) : each]),
      );
    }
    if (step !== undefined) return value;
    values.push(typeof value === 'string' ? value : JSON.stringify(value));
    return MASK;
  }
  return { masked: paths.reduce((current, path) => mask(current, path.split('.')) as T, data), values };
}

/** An error's text with a mask wherever it quotes one of the values. */
export const censored = (text: string, values: string[]) =>
  values.reduce(
    (rest, value) => rest.replaceAll(JSON.stringify(value).slice(1, -1), MASK).replaceAll(value, MASK),
    text,
  );

/** When a message's secrets go at the latest. The waits that its scene plans do not count against them. */
export function secretDeadline({ channels }: Scene, { expiresAt, sendAt = 0 }: Message): number {
  const routes = chainsOf(channels).flat();
  const waits = routes.reduce(
    (sum, { afterSeconds = 0, receiptSeconds = 0 }) => sum + afterSeconds + receiptSeconds,
    0,
  );
  return expiresAt ?? Math.max(Date.now(), sendAt) + waits * SECOND + KEPT_FOR;
}

interface Renderer extends Pick<Notification, 'secret'> {
  /** As it may be stored for good. */
  data: string;
  compose: Compose;
  /** An error can quote the data, and is stored with a refused event or a task. */
  censor?(problem: Problem): Problem;
}

/** Outside channels are rendered from the real data. The inbox item stays, so it is rendered from the masked data. */
export function rendererFor(
  { scene, message, secrets }: { scene: Scene; message: Message; secrets?: string[] },
  given: object,
  composerOf: (data: string) => Compose,
): Renderer {
  const whole = JSON.stringify(given);
  const { masked, values } = secrets?.length ? maskSecrets(given, secrets) : { masked: given, values: [] };
  if (!values.length) return { data: whole, compose: composerOf(whole) };

  const data = JSON.stringify(masked);
  const [forOutside, forInbox] = [composerOf(whole), composerOf(data)];
  const isSent =
    !scene.digest &&
    chainsOf(scene.channels)
      .flat()
      .some(({ channel }) => isOutsideChannel(channel));
  return {
    data,
    compose: (channel, user) => (isOutsideChannel(channel) ? forOutside : forInbox)(channel, user),
    secret: isSent ? { data: whole, until: secretDeadline(scene, message) } : undefined,
    censor: ({ kind, code, message: detail }) => new Problem(kind, code, censored(detail, values)),
  };
}
