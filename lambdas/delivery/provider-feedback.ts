import { adapterOf } from '../channels/adapters.ts';
import type { Outcome } from '../channels/providers/provider.ts';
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
  const { consent } = await adapterOf(delivery.channel);
  if (outcome.kind === 'sent' && outcome.messageId && account.provider.receiptsByMessageId) {
    const early = await aliasReference(main, account, outcome.messageId, reference);
    if (early) await takeReceipt(services, delivery.channel, { ...early, reference }, account);
  } else if (outcome.kind === 'no_consent' && consent) {
    if (user) await consent.noteRefusal(main, { user, address, owner: account.owner, content });
  } else if (outcome.kind === 'dead_address' || outcome.kind === 'no_consent') {
    const cause = { reason: outcome.kind, scope: outcome.scope };
    await suppressFor(main, { tenant: tenantOf(notification), account }, delivery.channel, address, cause);
  }
}
