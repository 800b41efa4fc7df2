import type { Client } from 'belfry/client';

/** A code is its campaign's key, so no buyer gets it twice, however often this runs. */
export async function sendCoupon(buyers: Client, code: string) {
  const audience = { where: { tier: ['gold', 'silver'] } };
  const { id } = await buyers.tasks.create({ scene: 'marketing:coupon', audience, bizId: code, data: { code } });
  return id;
}
