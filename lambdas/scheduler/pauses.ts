// Paused notifications rest in a schedule partition of their own, so a pause costs them nothing while it lasts. They are
// only woken once a month, which moves their retention on.
import type { Throttle } from '../contract/tenants.ts';
import { changeTenant, findSettings, type Settings, type Tenant } from '../directory/tenants.ts';
import { expr } from '../platform/expression.ts';
import type { Item, Table } from '../platform/table.ts';
import { DAY, MINUTE } from '../platform/time.ts';

/** Tells the sweeper that an owner's paused partition may hold notifications. Its sort key is the owner. */
interface Pause extends Item {
  changedAt: number;
  /** When its partition last held no notification that had rested too long. */
  renewedAt?: number;
}

const PAUSES = 'pauses';
/** By then, every writer that saw the pause has ended, and the index has its notifications. */
const SETTLED = 10 * MINUTE;
/** Far less than the pause that a notification's retention covers. */
export const LONGEST_REST = 30 * DAY;

/** Who has paused this tenant's marketing, if anyone has. */
export const pauserOf = ({ tenant, shared }: Settings): string | undefined =>
  [shared, tenant].find(({ marketing }) => marketing?.paused)?.id;

export async function setThrottle(
  main: Table,
  { id, marketing: before }: Tenant,
  marketing: Throttle,
): Promise<Tenant> {
  // First, so that no crash leaves notifications in a partition that the sweeper has not heard of.
  const pause = { pk: PAUSES, sk: id, changedAt: Date.now(), renewedAt: before?.paused ? undefined : Date.now() };
  if (marketing.paused || before?.paused) await main.put<Pause>(pause);
  return changeTenant(main, id, (tenant) => ({ ...tenant, marketing }));
}

/** The pauses that have been lifted, and those whose turn for a daily look has come. */
export async function pausesToSweep(main: Table): Promise<(Pause & { isLifted: boolean })[]> {
  const pauses = await main.queryAll<Pause>({ partition: PAUSES });
  const owners = await Promise.all(pauses.map(({ sk }) => findSettings(main, sk)));
  return pauses
    .map((pause, index) => ({ ...pause, isLifted: !owners[index]?.tenant.marketing?.paused }))
    .filter(({ isLifted, renewedAt = 0 }) => isLifted || renewedAt < Date.now() - DAY);
}

/** For a pause in which nothing has rested too long. */
export async function noteRenewed(main: Table, pause: Pause): Promise<void> {
  await main.update(pause, { set: { renewedAt: Date.now() }, condition: expr`attribute_exists(#pk)` });
}

/** For a lifted pause whose partition was found empty. */
export async function forgetPause(main: Table, pause: Pause): Promise<void> {
  if (pause.changedAt < Date.now() - SETTLED) await main.delete(pause, expr`#changedAt = ${pause.changedAt}`);
}
