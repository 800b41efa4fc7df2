import type { Consent, User } from '../../directory/users.ts';
import { changeChoices } from '../../directory/users.ts';
import { fingerprint } from '../../platform/ids.ts';
import type { Item, Table } from '../../platform/table.ts';
import { DAY, epochSeconds } from '../../platform/time.ts';
import type { AddressedMessage } from '../adapter.ts';
import type { ConsentChange } from '../providers/provider.ts';

type SubscribeMessage = AddressedMessage<'mini_program'>;

/** WeChat names a person only by openid, which does not lead to a user, so its word is kept under the openid. */
const consentKey = (owner: string, address: string, templateId: string) => ({
  pk: `consent#${owner}#${fingerprint(address, templateId)}`,
  sk: 'consent',
});

/** The answers that the app has passed on, by template id. */
export async function recordConsents(main: Table, user: User, answers: Record<string, boolean>): Promise<void> {
  const given = Object.fromEntries(Object.entries(answers).map(([id, granted]) => [id, { granted, at: Date.now() }]));
  await changeChoices(main, user, (current) => ({ ...current, consents: { ...current.consents, ...given } }));
}

export async function noteAnswer(main: Table, owner: string, answer: Required<ConsentChange>): Promise<void> {
  const { address, templateId, granted } = answer;
  const at = Date.now();
  await main.put({ ...consentKey(owner, address, templateId), granted, at, ttl: epochSeconds(at + 365 * DAY) });
}

/** An app that never reports acceptances could not take a refusal back, so its users are simply asked each time. */
export async function noteRefusal(main: Table, { user, content: { templateId } }: SubscribeMessage): Promise<void> {
  if (user.consents?.[templateId]) await recordConsents(main, user, { [templateId]: false });
}

/** Whether the latest answer, from the app or from WeChat, was no. */
export async function isRefused(main: Table, { user, owner, address, content: { templateId } }: SubscribeMessage) {
  const fromApp = user.consents?.[templateId];
  const fromProvider = await main.get<Item & Consent>(consentKey(owner, address, templateId));
  return ((fromProvider?.at ?? 0) > (fromApp?.at ?? 0) ? fromProvider : fromApp)?.granted === false;
}
