import type { Target } from '../../delivery/targets.ts';
import type { Consent, User } from '../../directory/users.ts';
import { fingerprint } from '../../platform/ids.ts';
import type { Item, Table } from '../../platform/table.ts';
import { DAY, epochSeconds } from '../../platform/time.ts';
import type { ProviderAccount } from '../accounts.ts';

/** WeChat names a person only by openid, which does not lead to a user, so its word is kept under the openid. */
const consentKey = ({ owner }: ProviderAccount, address: string, templateId: string) => ({
  pk: `consent#${owner}#${fingerprint(address, templateId)}`,
  sk: 'consent',
});

export async function noteConsent(
  main: Table,
  account: ProviderAccount,
  { address, templateId, granted }: { address: string; templateId: string; granted: boolean },
): Promise<void> {
  const at = Date.now();
  await main.put({ ...consentKey(account, address, templateId), granted, at, ttl: epochSeconds(at + 365 * DAY) });
}

/** Whether the latest answer, from the app or from WeChat, was no. */
export async function hasRefused(main: Table, user: User, { account, address }: Target, templateId: string) {
  const fromApp = user.consents?.[templateId];
  const fromProvider = await main.get<Item & Consent>(consentKey(account, address, templateId));
  return ((fromProvider?.at ?? 0) > (fromApp?.at ?? 0) ? fromProvider : fromApp)?.granted === false;
}
