import { recipientsOf, type SentItem, type StandInRefusal } from './stand-in.ts';

export interface StandInQuota {
  perSecond: number;
  /** For any 24 hours, over all the provider's accounts. */
  perDay: number;
}

/** More than a local runtime can send, so that only a test that sets a quota meets one. */
const AMPLE: StandInQuota = { perSecond: 10_000, perDay: Infinity };
/** Providers allow a short burst above their rate. */
const BURST_SECONDS = 2;
const DAY = 86_400_000;

interface QuotaUse {
  quota: StandInQuota;
  /** The time of each send since the quota was set, oldest first. */
  times: number[];
  /** A token bucket for each account. */
  buckets: Map<string | undefined, { tokens: number; at: number }>;
}

/** Holds each provider to its quota, by the runtime's clock. */
export function createQuotas(now: () => number) {
  const uses = new Map<string, QuotaUse>();

  function set(provider: string, quota: Partial<StandInQuota> = {}): QuotaUse {
    const use = { quota: { ...AMPLE, ...quota }, times: [], buckets: new Map() };
    uses.set(provider, use);
    return use;
  }
  const useOf = (provider: string) => uses.get(provider) ?? set(provider);

  function tokensFor({ provider, account }: SentItem): number {
    const { quota, buckets } = useOf(provider);
    const { tokens = Infinity, at = now() } = buckets.get(account) ?? {};
    return Math.min(Math.max(1, BURST_SECONDS * quota.perSecond), tokens + ((now() - at) / 1000) * quota.perSecond);
  }

  function usageOf(provider: string): StandInQuota & { sent: number } {
    const { quota, times } = useOf(provider);
    while ((times[0] ?? Infinity) <= now() - DAY) times.shift();
    return { ...quota, sent: times.length };
  }

  return {
    set,
    usageOf,
    reset: () => uses.clear(),
    refusalOf(item: SentItem): StandInRefusal | undefined {
      const { sent, perDay } = usageOf(item.provider);
      if (sent >= perDay) return 'daily_quota';
      return tokensFor(item) < 1 ? 'retry' : undefined;
    },
    count(item: SentItem): void {
      // A quota counts each copy too.
      const times = recipientsOf(item).map(() => now());
      useOf(item.provider).times.push(...times);
      useOf(item.provider).buckets.set(item.account, { tokens: tokensFor(item) - times.length, at: now() });
    },
  };
}
