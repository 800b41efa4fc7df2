import { type CountryCode, parsePhoneNumberFromString } from 'libphonenumber-js/min';
import { invalid, orProblem, Problem } from '../../platform/problem.ts';
import { typed } from '../typed-text.ts';

/** Mexico no longer dials these before its ten digits, but address books and WhatsApp still hold them. */
const OLD_MEXICAN_PREFIX = /^\+52(?:1|521|01|044|045)(?=\d{10}$)/;

/** Takes a number that begins with + and has only digits. */
export const withoutOldPrefix = (number: string) => number.replace(OLD_MEXICAN_PREFIX, '+52');

/** A number as people type it, in E.164. `region` is where a number with no country code is. */
export function readPhone(text: string, region: string | undefined): string {
  const plain = typed(text)
    .replace(/^tel:/i, '')
    .replace(/^\(\s*(\+\d+)\s*\)/, '$1');
  const parse = (value: string) => {
    const written = parsePhoneNumberFromString(value, { defaultCountry: region as CountryCode, extract: false });
    if (!written || written.ext) return undefined;
    const current = withoutOldPrefix(written.number);
    const number = current === written.number ? written : parsePhoneNumberFromString(current);
    return number?.isPossible() ? number : undefined;
  };
  const [asTyped, international] = [parse(plain), plain.startsWith('00') ? parse(`+${plain.slice(2)}`) : undefined];
  const number = asTyped?.isValid() ? asTyped : (international ?? asTyped);
  if (number) return number.number;
  const advice =
    region || plain.startsWith('+') ? '' : ": begin it with + and a country code, or set the tenant's region";
  throw invalid(`phone: ${JSON.stringify(text)} is not a possible number${advice}`);
}

/** Each way in which a number that is searched for may be stored. */
export async function phoneSpellings(text: string, region: string | undefined): Promise<string[]> {
  const asTyped = await orProblem(() => readPhone(text, region));
  // Spreadsheets drop a leading +, and a query string turns it into a space.
  const withPlus = parsePhoneNumberFromString(withoutOldPrefix(`+${typed(text).replace(/[\s().-]/g, '')}`), {
    extract: false,
  });
  const numbers: string[] = withPlus?.isValid() || (withPlus && text.startsWith(' ')) ? [withPlus.number] : [];
  if (!(asTyped instanceof Problem)) numbers.push(asTyped);
  else if (!numbers.length) throw asTyped;
  // Release 0.1.0 could store a Mexican mobile with its old 1.
  return numbers.flatMap((number) => [number, number.replace(/^\+52/, '+521')]);
}
