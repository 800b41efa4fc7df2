import type { ProviderAccount } from '../channels/accounts.ts';
import type { Provider } from '../channels/providers/provider.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import { readingOf } from './daily-quota.ts';
import type { Rate } from './rate-limit.ts';

/**
 * Providers on the deployment's own role have one quota, however many tenants hold an account with them. It is the
 * lower of what the operator has set and what the provider has said.
 */
export function quotaOf(settings: Settings, provider: Provider): number | undefined {
  if (!provider.identity) return undefined;
  const known = [settings.shared.quotas?.[provider.name], readingOf(settings, provider)?.perMinute];
  return known.some(Boolean) ? Math.min(...known.map((each) => each ?? Infinity)) : provider.perMinute;
}

/** An account's own rate can only lower its part of a shared quota. */
export function ratesOf(settings: Settings, { name, provider, perMinute }: ProviderAccount): Rate[] {
  const quota = quotaOf(settings, provider);
  if (!quota) return [{ name, perMinute: perMinute ?? provider.perMinute }];
  const own = perMinute && perMinute < quota ? [{ name, perMinute }] : [];
  return [...own, { name: `${ALL_TENANTS}#${provider.name}`, perMinute: quota }];
}

export const perMinuteOf = (settings: Settings, account: ProviderAccount): number =>
  Math.min(...ratesOf(settings, account).map(({ perMinute }) => perMinute));
