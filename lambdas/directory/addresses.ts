import { domainToASCII } from 'node:url';
import { type CountryCode, parsePhoneNumberFromString } from 'libphonenumber-js/min';
import * as z from 'zod';
import { invalid } from '../platform/problem.ts';

/** Full-width forms come from Chinese keyboards, and invisible marks from copying out of contact lists. */
const typed = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .trim();

/** One address, as in `Name <a@example.com>`, `mailto:a@example.com` or on its own. The part before @ keeps its case. */
export function readEmail(text: string): string {
  const plain = typed(text);
  const bare = (/^[^<>@]*<([^<>]*)>$/.exec(plain)?.[1] ?? plain).trim().replace(/^mailto:/i, '');
  const [, local, domain = ''] = /^([^@]+)@([^@/?#%\\\s]+)$/.exec(bare) ?? [];
  const address = `${local}@${domainToASCII(domain)}`;
  const dotted = local && !/^\.|\.$|\.\./.test(local) && /\.[a-z][a-z\d-]+$/.test(address);
  if (dotted && address.length <= 254 && z.regexes.html5Email.test(address)) return address;
  throw invalid(`email: ${JSON.stringify(text)} is not one valid address`);
}

/** A number as people type it, in E.164. `region` is where a number with no country code is. */
export function readPhone(text: string, region: string | undefined): string {
  const plain = typed(text)
    .replace(/^tel:/i, '')
    .replace(/^\(\s*(\+\d+)\s*\)/, '$1');
  const parse = (value: string) => {
    const number = parsePhoneNumberFromString(value, { defaultCountry: region as CountryCode, extract: false });
    return number?.isPossible() && !number.ext ? number : undefined;
  };
  const [asTyped, international] = [parse(plain), plain.startsWith('00') ? parse(`+${plain.slice(2)}`) : undefined];
  const number = asTyped?.isValid() ? asTyped : (international ?? asTyped);
  if (number) return number.number;
  const advice =
    region || plain.startsWith('+') ? '' : ": begin it with + and a country code, or set the tenant's region";
  throw invalid(`phone: ${JSON.stringify(text)} is not a possible number${advice}`);
}
