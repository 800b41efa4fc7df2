import { type Client, createClient } from 'belfry/client';
import { BUYERS, ORDER_SERVICE, SALES_TOPIC } from './names.ts';

export interface Merchant {
  id: string;
  staff: { id: string; pushTokens?: string[] }[];
}

/** Gives the key with which the marketplace's servers save buyers and start campaigns. */
export async function openMarketplace(operator: Client) {
  const { apiKey } = await operator.tenants.create({ id: BUYERS, sources: [ORDER_SERVICE] });
  return apiKey;
}

/** Gives the merchant's own key, which reaches its staff and no one else. */
export async function addMerchant(operator: Client, url: string, { id, staff }: Merchant) {
  const { apiKey } = await operator.tenants.create({ id, sources: [ORDER_SERVICE] });
  const merchant = createClient({ url, apiKey });
  await merchant.users.save({ users: staff });
  await merchant.topics.subscribe(SALES_TOPIC, { users: staff.map((each) => each.id) });
  return apiKey;
}
