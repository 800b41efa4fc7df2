import type { Refusal, SentItem } from './stand-in.ts';

export interface StandInQuota {
  perSecond: number;
}

/** More than a local runtime can send, so that only a test that sets a quota meets one. */
const AMPLE: StandInQuota = { perSecond: 10_000 };
/** Providers allow a short burst above their rate. */
const BURST_SECONDS = 2;

/** A token bucket for each account of one provider. */
interface QuotaUse {
  quota: StandInQuota;
  buckets: Map<string | undefined, { tokens: number; at: number }>;
}

/** Holds each provider to its quota, by the runtime's clock. */
export function createQuotas(now: () => number) {
  const uses = new Map<string, QuotaUse>();

  function set(provider: string, quota: Partial<StandInQuota> = {}): QuotaUse {
    const use = { quota: { ...AMPLE, ...quota }, buckets: new Map() };
    uses.set(provider, use);
    return use;
  }
  const useOf = (provider: string) => uses.get(provider) ?? set(provider);

  function tokensFor({ provider, account }: SentItem): number {
    const { quota, buckets } = useOf(provider);
    const { tokens = Infinity, at = now() } = buckets.get(account) ?? {};
    return Math.min(Math.max(1, BURST_SECONDS * quota.perSecond), tokens + ((now() - at) / 1000) * quota.perSecond);
  }

  return {
    set,
    reset: () => uses.clear(),
    refusalOf: (item: SentItem): Refusal | undefined => (tokensFor(item) < 1 ? 'retry' : undefined),
    count(item: SentItem): void {
      useOf(item.provider).buckets.set(item.account, { tokens: tokensFor(item) - 1, at: now() });
    },
  };
}
