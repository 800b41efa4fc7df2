import { LRUCache } from 'lru-cache';
import type { ProviderAccount } from '../channels/accounts.ts';
import type { Outcome } from '../channels/providers/provider.ts';
import { BY_WALL_CLOCK } from '../platform/cache.ts';
import { expr } from '../platform/expression.ts';
import { log } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import type { Item, Table } from '../platform/table.ts';
import { epochSeconds, HOUR, SECOND } from '../platform/time.ts';

/** Exists only while an account's latest calls have failed. */
interface Health extends Item {
  failures?: number;
  probeAt?: number;
}

const FAILURES_TO_TRIP = 3;
const PROBE_EVERY = 30 * SECOND;

const healthKey = ({ name }: ProviderAccount) => ({ pk: `health#${name}`, sk: 'health' });
const known = new LRUCache<string, Health>({ max: 5000, ttl: 2 * SECOND, ...BY_WALL_CLOCK });
const tripped = ({ failures = 0 }: Health) => failures >= FAILURES_TO_TRIP;

async function healthOf(main: Table, account: ProviderAccount): Promise<Health> {
  let health = known.get(account.name);
  if (!health) {
    health = (await main.get<Health>(healthKey(account))) ?? healthKey(account);
    known.set(account.name, health);
  }
  return health;
}

export const isDown = async (main: Table, account: ProviderAccount) =>
  tripped((await main.get<Health>(healthKey(account))) ?? healthKey(account));

/** False while the account is down, except for one caller now and then, whose send is the probe. */
export async function isWorthTrying(main: Table, account: ProviderAccount): Promise<boolean> {
  const health = await healthOf(main, account);
  if (!tripped(health)) return true;
  if ((health.probeAt ?? 0) > Date.now()) return false;
  const probeAt = Date.now() + PROBE_EVERY;
  known.set(account.name, { ...health, probeAt });
  const condition = expr`#probeAt <= ${Date.now()}`;
  return Boolean(await main.update(healthKey(account), { set: { probeAt }, condition }));
}

/**
 * A fault of one message or one address says nothing of the provider, so it cannot take a shared account down. Nor can
 * a throttle, which comes from a provider that works.
 */
export async function noteOutcome(main: Table, account: ProviderAccount, outcome: Outcome): Promise<void> {
  const health = await healthOf(main, account);
  const failed =
    outcome.kind === 'unknown' ||
    (outcome.kind === 'retry' && !outcome.perRecipient && !outcome.throttled) ||
    (outcome.kind === 'provider_fault' && !outcome.perMessage);
  // Failed probes keep the alarm on for as long as the account is down.
  if (failed && tripped(health)) measure('ProviderDown');
  if (failed && !tripped(health)) {
    const set = { probeAt: Date.now() + PROBE_EVERY, ttl: epochSeconds(Date.now() + HOUR) };
    const now = await main.update<Health>(healthKey(account), { set, more: expr`ADD #failures ${1}` });
    if (now) known.set(account.name, now);
    if (now?.failures === FAILURES_TO_TRIP) {
      log('provider_down', { account: account.name, provider: account.provider.name });
      measure('ProviderDown');
    }
  } else if (outcome.kind === 'sent' && health.failures) {
    known.set(account.name, healthKey(account));
    await main.delete(healthKey(account));
  }
}
