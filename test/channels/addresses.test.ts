import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEmail } from '../../lambdas/channels/email/address.ts';
import { readPhone } from '../../lambdas/channels/sms/address.ts';
import { Problem } from '../../lambdas/platform/problem.ts';

const RUNS = { seed: 3, numRuns: 500 };
const digits = (length) => fc.stringMatching(new RegExp(`^\\d{${length}}$`));
const fullWidth = (text) => text.replace(/[!-~]/g, (each) => String.fromCharCode(each.charCodeAt(0) + 0xfee0));
const pasted = fc.constantFrom(
  (text) => text,
  fullWidth,
  (text) => `\u202a${text}\u202c`,
  (text) => `\ufeff ${text}\u00a0\r\n`,
);

const numbers = fc.oneof(
  fc.record({
    region: fc.constant('CN'),
    code: fc.constant('86'),
    trunk: fc.constant(''),
    national: digits(8).map((d) => `138${d}`),
  }),
  fc.record({
    region: fc.constant('US'),
    code: fc.constant('1'),
    trunk: fc.constantFrom('', '1'),
    national: digits(4).map((d) => `202555${d}`),
  }),
  fc.record({
    region: fc.constant('GB'),
    code: fc.constant('44'),
    trunk: fc.constant('0'),
    national: digits(6).map((d) => `7400${d}`),
  }),
);
const spaced = (national, gap) => [national.slice(0, 3), national.slice(3, 6), national.slice(6)].join(gap);
const gaps = fc.constantFrom('', ' ', '-', '.', '\u2011', '\u3000');

test('a number with its country code reads the same in every region, however it is typed', async () => {
  const prefix = fc.constantFrom(
    (code) => `+${code} `,
    (code) => `00${code}`,
    (code) => `(+${code}) `,
    (code) => `tel:+${code}-`,
  );
  const regions = fc.constantFrom(undefined, 'CN', 'US', 'GB', 'AU');
  const property = fc.property(
    numbers,
    prefix,
    gaps,
    pasted,
    regions,
    ({ code, national }, begin, gap, paste, region) => {
      expect(readPhone(paste(begin(code) + spaced(national, gap)), region)).toBe(`+${code}${national}`);
    },
  );
  await fc.assert(property, RUNS);
});

test("a number without one takes the tenant's region, once", async () => {
  const property = fc.property(
    numbers,
    gaps,
    pasted,
    fc.boolean(),
    ({ region, code, trunk, national }, gap, paste, coded) => {
      expect(readPhone(paste((coded ? code : trunk) + spaced(national, gap)), region)).toBe(`+${code}${national}`);
    },
  );
  await fc.assert(property, RUNS);
});

test('an email address comes out unchanged from any wrapping', async () => {
  const address = fc.stringMatching(/^[A-Za-z0-9_'+-]{1,12}(\.[a-z]{1,5})?@[a-z]{1,10}\.(com|co\.uk)$/);
  const wrap = fc.constantFrom(
    (text) => text,
    (text) => `Li, Wei <${text}>`,
    (text) => `mailto:${text}`,
  );
  await fc.assert(
    fc.property(address, wrap, pasted, (text, around, paste) => readEmail(paste(around(text))) === text),
    RUNS,
  );
});

test('any text is refused with a reason, or gives an address that reads as itself', async () => {
  const text = fc.string({
    unit: fc.constantFrom(...'0123456789+ ()ab@.<>,;\n例%', '.com', 'a@b', '+86138'),
    maxLength: 14,
    size: 'max',
  });
  const property = fc.property(text, fc.constantFrom(readEmail, readPhone), (typed, read) => {
    let address: string;
    try {
      address = read(typed, 'CN');
    } catch (error) {
      return error instanceof Problem;
    }
    return read(address, 'US') === address && /^[!-~]+$/.test(address) && !/[<>,;]/.test(address);
  });
  await fc.assert(property, { ...RUNS, numRuns: 5000 });
});

test.each([
  ['Wei@Example.COM', 'Wei@example.com'],
  ['wei@例え。jp', 'wei@xn--r8jz45g.jp'],
])('%s is stored as %s', (typed, stored) => expect(readEmail(typed)).toBe(stored));

test.each([
  'b@example.com;',
  'a@example.com, b@example.com',
  'a@example',
  'a..b@example.com',
  'a@ex%61mple.com',
  'a@example.com\nBcc: b@example.com',
])('%j is refused', (typed) => expect(() => readEmail(typed)).toThrow('is not one valid address'));

test.each([
  ['+52 1 55 1234 5678', undefined],
  ['0052 1 55 1234 5678', 'CN'],
  ['011 52 1 55 1234 5678', 'US'],
  ['5215512345678', 'MX'],
  ['044 55 1234 5678', 'MX'],
  ['045 55 1234 5678', 'MX'],
  ['01 55 1234 5678', 'MX'],
])('the Mexican number %s loses its old prefix', (typed, region) => {
  expect(readPhone(typed, region)).toBe('+525512345678');
});
