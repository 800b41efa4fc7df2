import { cutToFit, oneLine } from '../providers/fit.ts';
import type { Outcome } from '../providers/provider.ts';

const THING_LENGTH = 20;

const TIME = String.raw`([01]?\d|2[0-4]):[0-5]\d(:[0-5]\d)?`;
const DATE = String.raw`((\d{4}年)?\d{1,2}月\d{1,2}日|\d{4}[-/.]\d{1,2}[-/.]\d{1,2})`;
const range = (moment: string) => new RegExp(`^${moment}( ?~ ?(${moment}|${TIME}))?$`);

/** By the field's name less its number. Kinds that are not here, such as `enum`, are left for WeChat to judge. */
const RULES = new Map([
  ['character_string', /^[ -~]{1,32}$/],
  ['number', /^(?=.{1,32}$)-?\d+(\.\d+)?$/],
  ['letter', /^[A-Za-z]{1,32}$/],
  ['symbol', /^[\p{P}\p{S}]{1,5}$/u],
  ['amount', /^\p{Sc}?\d{1,10}(\.\d{1,10})?元?$/u],
  ['time', range(`(${DATE} ?)?${TIME}`)],
  ['date', range(`${DATE}( ?${TIME})?`)],
  ['phrase', /^\p{Script=Han}{1,5}$/u],
  ['name', /^((?=.*\p{Script=Han}).{1,10}|[^\p{Script=Han}\d]{1,20})$/u],
  ['phone_number', /^[\d +()#*-]{1,17}$/],
  ['car_number', /^.{1,8}$/u],
]);

/**
 * Makes a template's `data`, or names the field that WeChat would refuse. Only free text is shortened: half an order
 * number or amount would be a wrong one.
 */
export function templateData(variables: Record<string, string>): { data: Record<string, { value: string }> } | Outcome {
  const data: Record<string, { value: string }> = {};
  for (const [field, given] of Object.entries(variables)) {
    const kind = /^([a-z_]{1,32})\d{0,4}$/.exec(field)?.[1];
    if (!kind) return { kind: 'bad_message', code: 'invalid_field_name' };
    const value =
      kind === 'thing' ? cutToFit(oneLine(given).trim(), (text) => text.length <= THING_LENGTH) : given.trim();
    if (!value) return { kind: 'bad_message', code: `empty_${field}` };
    if (/\p{Cc}/u.test(value) || RULES.get(kind)?.test(value) === false) {
      return { kind: 'bad_message', code: `invalid_${field}` };
    }
    data[field] = { value };
  }
  return { data };
}
