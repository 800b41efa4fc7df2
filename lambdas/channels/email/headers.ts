import type { OutsideTemplates } from '../../contract/templates.ts';
import { ALL_TENANTS } from '../../contract/vocabulary.ts';
import { maySendAs } from '../../directory/identities.ts';
import { Problem } from '../../platform/problem.ts';
import type { Rendering } from '../../scenes/rendering.ts';
import { oneLine } from '../providers/fit.ts';
import { typed } from '../typed-text.ts';
import { readEmail } from './address.ts';
import { asciiAddress } from './mail.ts';

type EmailContent = OutsideTemplates['email'];

/** Gives undefined for a field that came to nothing. */
function addressIn(field: string, rendered = ''): string | undefined {
  const text = typed(rendered);
  if (!text) return undefined;
  try {
    // With a name allowed, data in `{{ team }}@shop.example` or before it could choose the whole address.
    const address = /[<>]/.test(text) ? undefined : asciiAddress(readEmail(text));
    if (address) return address;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
  }
  const detail = `${field}: must come to one email address with no name, not ${JSON.stringify(rendered.slice(0, 260))}`;
  throw new Problem('refused', 'invalid_address', detail);
}

function copiesIn(field: string, rendered: EmailContent['cc']): string[] | undefined {
  const addresses = Array.isArray(rendered)
    ? rendered.flatMap((each, index) => addressIn(`${field}.${index}`, each) ?? [])
    : [addressIn(field, rendered) ?? []].flat();
  return addresses.length ? addresses : undefined;
}

/**
 * `from` is held to the tenant's identities whichever account sends it. A provider vouches only for the account's
 * owner, and an account that the operator shares may send as any of its tenants.
 */
export function checkHeaders(content: EmailContent, { message, template, placeOf }: Rendering): EmailContent {
  const { tenant } = message.settings;
  // When a scene is only tried out, an address that is made from data is not a real one.
  const known = <F extends keyof EmailContent>(field: F) =>
    message.standIns && String(template[field]).includes('{') ? undefined : content[field];
  const from = addressIn(placeOf('from'), known('from'));
  if (from && tenant.id !== ALL_TENANTS && !maySendAs(tenant, from)) {
    const detail = `${placeOf('from')}: the operator has not added ${from} to this tenant's identities`;
    throw new Problem('forbidden', 'identity_not_granted', detail);
  }
  return {
    ...content,
    from,
    fromName: oneLine(content.fromName ?? '').trim() || undefined,
    replyTo: addressIn(placeOf('replyTo'), known('replyTo')),
    cc: copiesIn(placeOf('cc'), known('cc')),
    bcc: copiesIn(placeOf('bcc'), known('bcc')),
  };
}
