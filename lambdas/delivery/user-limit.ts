import type { Notification } from '../notifications/notification.ts';
import type { Item, Table } from '../platform/table.ts';
import { epochSeconds, MINUTE } from '../platform/time.ts';
import type { Scene } from '../scenes/catalog.ts';

const DEFAULT_LIMIT = 5;

/** The notifications let through in the last minute, each with its time. */
interface Allowance extends Item {
  sent: Record<string, number>;
}

/**
 * Counts a notification against its user's allowance, once however many channels it uses. Gives the time to
 * try again if the allowance is used up. Marketing has its own, as has a scene that sets its own limit.
 */
export async function overUserLimit(
  main: Table,
  notification: Notification,
  scene: Scene,
): Promise<number | undefined> {
  if (scene.critical || scene.userLimit === false) return undefined;
  const limit = scene.userLimit ?? DEFAULT_LIMIT;
  const bucket = scene.userLimit ? `scene#${scene.code}` : notification.lane === 'marketing' ? 'marketing' : 'other';
  const key = { pk: `allowance#${notification.pk}`, sk: bucket };
  const id = notification.sk.slice(0, 6);
  let freeAt: number | undefined;
  await main.change<Allowance>(key, (allowance) => {
    const now = Date.now();
    const recent = Object.entries(allowance?.sent ?? {}).filter(([, at]) => at > now - MINUTE);
    const counted = recent.some(([each]) => each === id);
    freeAt = counted || recent.length < limit ? undefined : Math.min(...recent.map(([, at]) => at)) + MINUTE;
    if (counted || freeAt) return undefined;
    return { ...key, sent: Object.fromEntries([...recent, [id, now]]), ttl: epochSeconds(now + MINUTE) };
  });
  return freeAt;
}
