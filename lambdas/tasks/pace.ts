import { accountsFor } from '../channels/accounts.ts';
import { chainsOf } from '../contract/chains.ts';
import { OUTSIDE_CHANNELS } from '../contract/vocabulary.ts';
import { readingOf, roomIn } from '../delivery/daily-quota.ts';
import { RESERVED } from '../delivery/pre-send-checks.ts';
import { perMinuteOf } from '../delivery/quotas.ts';
import { loadSettings } from '../directory/tenants.ts';
import type { Table } from '../platform/table.ts';
import { MINUTE } from '../platform/time.ts';
import { loadScene } from '../scenes/catalog.ts';
import { BATCH_SIZE } from './batch.ts';
import type { Tally } from './tally.ts';
import type { Task } from './task.ts';

/** About half of the writes that a new on-demand table takes, which leaves the rest to orders. */
export const DEFAULT_PER_MINUTE = 30_000;

/** While the day's quota is used up. A batch now and then finds out when there is room again. */
const PER_MINUTE_WITH_NO_QUOTA = BATCH_SIZE / 30;

/** The milliseconds to allow for each recipient, so that notifications are written no faster than they can be sent. */
export async function paceOf(main: Table, task: Task, tally: Tally): Promise<number> {
  const [settings, scene] = await Promise.all([
    loadSettings(main, task.tenant),
    loadScene(main, task.tenant, task.version),
  ]);
  const firsts = chainsOf(scene.channels).map(([first]) => first?.channel);
  const providers = OUTSIDE_CHANNELS.map(async (channel) => {
    // Not everyone has an address or wants the channel, and the notifications so far say how many do.
    const share = tally.written ? tally[channel] / tally.written : Number(firsts.includes(channel));
    const accounts = share ? await accountsFor(main, settings, channel) : [];
    const account = accounts.find(({ provider }) => roomIn(readingOf(settings, provider), task.lane) > 0);
    if (account) return (perMinuteOf(settings, account) * (1 - RESERVED)) / share;
    return accounts.length ? PER_MINUTE_WITH_NO_QUOTA / share : Infinity;
  });
  // Batches wait under the throttle themselves. This only keeps them from crowding it.
  const throttles = (task.lane === 'marketing' ? [settings.tenant, settings.shared] : []).map(({ marketing }) =>
    Math.max(BATCH_SIZE, marketing?.perMinute ?? Infinity),
  );
  return MINUTE / Math.min(task.perMinute ?? DEFAULT_PER_MINUTE, ...throttles, ...(await Promise.all(providers)));
}
