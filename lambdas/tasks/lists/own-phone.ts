// A list is read without its users. Only when a row is sent can the user's own number show that its phone was misread.
import type { User } from '../../directory/users.ts';
import { failed, type RecipientResult } from '../batch.ts';
import type { BarePhone, TaskRecipient } from '../task.ts';

/** The digits are this number's, less its + or its whole country code. */
const spells = ({ digits }: BarePhone, number: string) =>
  new RegExp(`^\\+\\d{0,3}${digits.replace(/^0/, '')}$`).test(number);

/** The addresses that a row stands for. */
export function addressesOf({ addresses, barePhone }: TaskRecipient, user?: User): TaskRecipient['addresses'] {
  return barePhone && user?.phone && spells(barePhone, user.phone) ? { ...addresses, phone: user.phone } : addresses;
}

/** Fails a row whose phone could as well be another number in the country of the user's own. */
export function doubtAboutPhone({ addresses, barePhone }: TaskRecipient, { phone }: User): RecipientResult | undefined {
  if (!barePhone?.lostCode || !phone?.startsWith(`+${barePhone.lostCode}`) || spells(barePhone, phone))
    return undefined;
  const { digits } = barePhone;
  return failed(
    'ambiguous_phone',
    `phone: ${digits} may be ${addresses?.phone}, or +${digits} in the country of this user's own number. Begin it with + and the country code.`,
  );
}
