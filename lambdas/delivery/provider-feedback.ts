import type { Outcome } from '../channels/providers/provider.ts';
import { recordConsents } from '../directory/preferences.ts';
import { tenantOf } from '../notifications/notification.ts';
import { noteOutcome } from './health.ts';
import type { Sending } from './pre-send-checks.ts';
import type { PreparedMessage } from './prepare-message.ts';
import { type Receiving, suppressFor, takeReceipt } from './receipts.ts';
import { aliasReference } from './references.ts';
import type { Target } from './targets.ts';

interface MadeAttempt {
  target: Target;
  content: PreparedMessage['content'];
  reference: string;
  outcome: Outcome;
}

/** Keeps what an attempt has shown about the account, the address and the user's consent. */
export async function applyProviderFeedback(services: Receiving, sending: Sending, made: MadeAttempt): Promise<void> {
  await Promise.all([noteOutcome(services.main, made.target.account, made.outcome), followUp(services, sending, made)]);
}

async function followUp(
  services: Receiving,
  { notification, user, delivery }: Sending,
  made: MadeAttempt,
): Promise<void> {
  const { main } = services;
  const { target, content, reference, outcome } = made;
  const { account, address } = target;
  if (outcome.kind === 'sent' && outcome.messageId && account.provider.receiptsByMessageId) {
    const early = await aliasReference(main, account, outcome.messageId, reference);
    if (early) await takeReceipt(services, delivery.channel, { ...early, reference }, account);
  } else if (outcome.kind === 'no_consent' && delivery.channel === 'mini_program') {
    // An app that never reports acceptances could not take this back, so its users are simply asked each time.
    const template = 'templateId' in content && content.templateId;
    if (template && user?.consents?.[template]) await recordConsents(main, user, { [template]: false });
  } else if (outcome.kind === 'dead_address' || outcome.kind === 'no_consent') {
    await suppressFor(main, { tenant: tenantOf(notification), account }, delivery.channel, address, outcome.kind);
  }
}
