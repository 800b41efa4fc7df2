import { type CountryCode, parsePhoneNumberFromString } from 'libphonenumber-js/min';
import { invalid } from '../../platform/problem.ts';
import { typed } from '../typed-text.ts';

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
