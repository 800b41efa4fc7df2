import { domainToASCII } from 'node:url';
import * as z from 'zod';
import type { Outcome, Outgoing } from '../providers/provider.ts';

const ADDRESS = /^([\w.!#$%&'*+/=?^`{|}~-]{1,64})@([\p{L}\p{M}\p{N}.-]{1,253})$/u;

/** The address with its domain in Punycode, or `undefined` if it could not stand alone in a header. */
export function asciiAddress(address: string): string | undefined {
  const [, local, domain] = ADDRESS.exec(address) ?? [];
  const ascii = domain && domainToASCII(domain);
  return ascii ? `${local}@${ascii}` : undefined;
}

export const UNSENDABLE_ADDRESS: Outcome = { kind: 'bad_message', code: 'unsendable_address' };

const address = z
  .string()
  .trim()
  .max(254)
  .overwrite((typed) => asciiAddress(typed) ?? typed)
  .refine(asciiAddress, 'must be one email address, such as no-reply@example.com, with no name');

export const senderSettings = {
  from: address,
  fromName: z
    .string()
    .max(100)
    .regex(/^\P{Cc}*$/u, 'must be one line')
    .optional(),
  replyTo: address.optional(),
};

/** `Name <address>`, with a name outside ASCII as RFC 2047 encoded words. */
export function mailbox(address: string, name?: string): string {
  if (!name) return address;
  if (/^[ -~]*$/.test(name)) return `"${name.replace(/["\\]/g, '\\$&')}" <${address}>`;
  // A word may have 75 characters, which hold 11 code points of any size.
  const words = name.match(/.{1,11}/gsu)?.map((part) => `=?UTF-8?B?${Buffer.from(part).toString('base64')}?=`);
  return `${words?.join(' ')} <${address}>`;
}

export function mailHeaders({ unsubscribeUrl, priority }: Outgoing<'email'>): Record<string, string> {
  return {
    ...(unsubscribeUrl && {
      'List-Unsubscribe': `<${new URL(unsubscribeUrl).href}>`,
      'List-Unsubscribe-Post': 'List-Unsubscribe=One-Click',
    }),
    ...(['high', 'urgent'].includes(priority) && { Importance: 'high' }),
  };
}
