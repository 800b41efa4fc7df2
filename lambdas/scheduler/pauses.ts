// Paused notifications rest in a schedule partition of their own, so a pause costs each notification one write however
// long it lasts.
import type { Throttle } from '../contract/tenants.ts';
import { changeTenant, findSettings, type Settings, type Tenant } from '../directory/tenants.ts';
import { expr } from '../platform/expression.ts';
import type { Item, Table } from '../platform/table.ts';
import { MINUTE } from '../platform/time.ts';

/** Tells the sweeper that an owner's paused partition may hold notifications. Its sort key is the owner. */
interface Pause extends Item {
  changedAt: number;
}

const PAUSES = 'pauses';
/** By then, every writer that saw the pause has ended, and the index has its notifications. */
const SETTLED = 10 * MINUTE;

/** Who has paused this tenant's marketing, if anyone has. */
export const pauserOf = ({ tenant, shared }: Settings): string | undefined =>
  [shared, tenant].find(({ marketing }) => marketing?.paused)?.id;

export async function setThrottle(
  main: Table,
  { id, marketing: before }: Tenant,
  marketing: Throttle,
): Promise<Tenant> {
  // First, so that no crash leaves notifications in a partition that the sweeper has not heard of.
  if (marketing.paused || before?.paused) await main.put<Pause>({ pk: PAUSES, sk: id, changedAt: Date.now() });
  return changeTenant(main, id, (tenant) => ({ ...tenant, marketing }));
}

export async function liftedPauses(main: Table): Promise<Pause[]> {
  const pauses = await main.queryAll<Pause>({ partition: PAUSES });
  const owners = await Promise.all(pauses.map(({ sk }) => findSettings(main, sk)));
  return pauses.filter((_, index) => !owners[index]?.tenant.marketing?.paused);
}

/** For a lifted pause whose partition was found empty. */
export async function forgetPause(main: Table, pause: Pause): Promise<void> {
  if (pause.changedAt < Date.now() - SETTLED) await main.delete(pause, expr`#changedAt = ${pause.changedAt}`);
}
