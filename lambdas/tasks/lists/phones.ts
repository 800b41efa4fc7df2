// A spreadsheet reads +12025550143 as a number and saves it without its +. What is left can pass for a national number.
import { type CountryCode, type PhoneNumber, parsePhoneNumberFromString } from 'libphonenumber-js/max';
import { readPhone, withoutOldPrefix } from '../../channels/sms/address.ts';
import { typed } from '../../channels/typed-text.ts';
import { invalid } from '../../platform/problem.ts';
import type { BarePhone } from '../task.ts';

/** A column of numbers with gaps is often saved with `.0`. */
const phoneText = (cell: string) => cell.replace(/^(\+?\d+)[.,]0+$/, '$1');

/** The valid numbers that bare digits could be: one at home, and a different one abroad. */
function readingsOf(text: string, region: string) {
  if (!/^[1-9]\d+$/.test(text)) return {};
  const [home, abroad] = [text, withoutOldPrefix(`+${text}`)].map((each) =>
    parsePhoneNumberFromString(each, region as CountryCode),
  );
  const foreign = abroad?.number !== home?.number && abroad?.isValid() ? abroad : undefined;
  return { home: home?.isValid() ? home : undefined, abroad: foreign };
}

export interface PhoneCell {
  number: string;
  bare?: BarePhone;
}

/** Keeps what is needed to compare a cell that names no country with its user's own number, once that is known. */
function readCell(text: string, region: string | undefined, abroad?: PhoneNumber): PhoneCell {
  const [number, plain] = [readPhone(text, region), typed(text)];
  const digits = plain.replace(/\D/g, '');
  if (plain.includes('+') || digits.startsWith('00')) return { number };
  const code = abroad?.countryCallingCode;
  return { number, bare: { digits, lostCode: code && !number.startsWith(`+${code}`) ? code : undefined } };
}

/**
 * Gives a function that reads a column's cells. `sample` is some of them, which decide for those that could be either.
 */
export function phoneReader(sample: string[], region: string | undefined): (cell: string) => PhoneCell {
  const readings = region ? sample.map((cell) => readingsOf(phoneText(cell), region)) : [];
  const national = readings.reduce((sum, { home, abroad }) => sum + Number(Boolean(home)) - Number(Boolean(abroad)), 0);
  return (cell) => {
    const text = phoneText(cell);
    const { home, abroad } = region ? readingsOf(text, region) : {};
    // With nothing else to go by, it must be written as its country writes it, with any leading 0.
    const isHome = home && (national ? national > 0 : home.formatNational().replace(/\D/g, '') === text);
    if (!abroad || isHome) return readCell(text, region, abroad);
    throw invalid(
      `phone: ${text} may be ${abroad.number} with its + lost. Format the column as text, and begin with + and the country code.`,
    );
  };
}
