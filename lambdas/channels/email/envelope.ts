// Whom a mail is from, and who else gets it.
import { fingerprint } from '../../platform/ids.ts';
import type { Outgoing } from '../providers/provider.ts';

/** Stands for an address in a mail's tags, which providers keep and must hold no personal data. */
const tagOf = (reference: string, address: string) => fingerprint(reference, address.toLowerCase());

/** The scene's fields over the account's. The `tags` come back in each receipt. */
export function envelopeOf(
  account: { from: string; fromName?: string; replyTo?: string },
  { content, reference }: Outgoing<'email'>,
  to: string,
) {
  const { from = account.from, fromName = account.fromName, replyTo = account.replyTo } = content;
  const [cc, bcc] = [content.cc, content.bcc].map((list) => (list?.length ? [list].flat() : undefined));
  const tags: { reference: string; recipient?: string } = { reference };
  if (cc || bcc) tags.recipient = tagOf(reference, to);
  return { from, fromName, replyTo, cc, bcc, tags };
}

/** Whether a receipt for this address is about a copy of the mail that had these tags. */
export const isCopy = ({ reference = '', recipient }: { reference?: string; recipient?: string }, address: string) =>
  recipient !== undefined && recipient !== tagOf(reference, address);
