import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { type ListFormat, type Position, readSlice } from '../../lambdas/tasks/lists/slices.ts';

function read(file: string | Buffer, format: ListFormat = {}, sliceBytes = Infinity) {
  const bytes = Buffer.from(file);
  const all = { accepted: [], rejected: [] };
  for (let from: Position = { offset: 0, rows: 0 }, last = false; !last; ) {
    const atEnd = from.offset + sliceBytes >= bytes.length;
    const { part, to } = readSlice(bytes.subarray(from.offset, from.offset + sliceBytes), atEnd, from, {
      region: 'CN',
      ...format,
    });
    all.accepted.push(...part.accepted);
    all.rejected.push(...part.rejected);
    [from, last] = [to, to.offset === bytes.length];
  }
  return all;
}
const withoutRows = ({ accepted, rejected }) => ({
  accepted: accepted.map(({ row: _, barePhone: __, ...rest }) => rest),
  rejected,
});

const CLEAN = 'user_id,phone,name\nu1,13800138000,Zoë\n007,,杭州\n';

test.each([
  ['a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['lone carriage returns', CLEAN.replaceAll('\n', '\r')],
  ['semicolons', CLEAN.replaceAll(',', ';')],
  ['tabs', CLEAN.replaceAll(',', '\t')],
  ["Excel's sep line", `sep=;\n${CLEAN.replaceAll(',', ';')}`],
  ['a title above the header', `Spring list, 2027\n\n${CLEAN}`],
  ['other case and spacing', CLEAN.replace('user_id,phone', ' User ID , PHONE ')],
  ['empty rows and columns', `${CLEAN.replaceAll('\n', ',,\n,,,,\n\n')}`],
  ['spaces around quotes', 'user_id, phone, name\n "u1" , "13800138000", "Zoë"\n007, , 杭州 '],
  ['numbers kept as text', CLEAN.replace('007', '="007"').replace('13800138000', "'+86 138 0013 8000")],
  ['an apostrophe before each id', CLEAN.replace('007', "'007").replace('u1', "'u1")],
  ['a phone saved as a decimal', CLEAN.replace('13800138000', '13800138000.0')],
  ['padding', CLEAN.replace('Zoë', 'Zoë\0\0')],
  ['the header repeated', CLEAN.replace('007', 'user_id,phone,name\n007')],
])('a file with %s reads like a clean one', (_, file) => {
  expect(withoutRows(read(file))).toEqual({
    accepted: [
      { user: 'u1', addresses: { phone: '+8613800138000' }, cells: ['Zoë'] },
      { user: '007', cells: ['杭州'] },
    ],
    rejected: [],
  });
});

test.each([
  ['1.38E+10,,x', 'user_id: 1.38E+10 is a number that a spreadsheet has shortened'],
  ['u,1.38E+10,x', 'phone: 1.38E+10 is a number that a spreadsheet has shortened'],
  ['1.002E+03,,x', 'user_id: 1.002E+03 is a number that a spreadsheet has shortened'],
  ['u,,1.38E+10', 'name: 1.38E+10 is a number that a spreadsheet has shortened'],
  ['```', 'has one cell, and the header 3'],
  ['u,,#N/A', 'name: holds the spreadsheet error'],
  ['u,,Zo\ufffd', 'name: has U+FFFD in place of a lost character'],
  ['u,,\u001b[32mZoë', 'name: has control characters'],
  ['u,12,x', 'phone: "12" is not a possible number'],
  [',,x', 'user_id: is empty'],
  ['u,', 'has 2 cells, and the header 3'],
  ['u,,Tea, Co', 'has 4 cells, and the header 3'],
  ['u,,"never closed', 'has a quote that is never closed'],
  [`u,,${'x'.repeat(20_000)}`, 'is longer than'],
])('the bad row %# is reported by its number and stops nothing', (row, reason) => {
  const { accepted, rejected } = read(`Title\nuser_id,phone,name\na,,"two\nlines"\n${row}\nb,,"Bo"\nc,,5" nail\n`);
  expect(rejected).toEqual([{ row: 4, reason: expect.stringContaining(reason) }]);
  expect(accepted.map(({ row, cells }) => [row, cells[0]])).toEqual([
    [3, 'two\nlines'],
    [5, 'Bo'],
    [6, '5" nail'],
  ]);
});

test.each([
  ['', 'The file is empty'],
  ['email,name\na@example.com,Ann', 'has a user_id column'],
  ['user_id,Name,name\n', 'names one column twice'],
  ['PK\u0003\u0004', 'This is a workbook'],
  [Buffer.from('\ufeffuser_id\nu1', 'utf16le'), 'is not valid utf-8'],
  [Buffer.from('user_id,name\nu1,a\nu2,Zoë', 'latin1'), 'Near row 3'],
])('the unreadable file %# is refused with the cause', (file, cause) => {
  expect(() => read(file)).toThrow(cause);
});

test('once some bytes were replaced on the way, the file is refused, since other rows may be UTF-8 only by chance', () => {
  const gbk = Buffer.concat([
    Buffer.from('user_id,name\nu1,'),
    Buffer.from('c9bd', 'hex'),
    Buffer.from('\nu2,'),
    Buffer.from('babc', 'hex'),
    Buffer.from('\nu3,Ann'),
  ]);
  expect(() => read(gbk.toString(), { mangled: true })).toThrow('Near row 3, the file is not valid utf-8');
});

test.each([
  '«\u00a0café\u00a0»',
  'IRMÃ\u00a0MARIA',
  '“AMANHÃ»',
  'â€',
  '锟斤拷',
  '1.500E+03',
  "'s-Hertogenbosch",
  "'90s",
  "'-' or '+'",
])('the text %s stays as it is', (text) =>
  expect(read(`user_id,name\nu,${text}`).accepted).toEqual([{ user: 'u', row: 2, cells: [text] }]),
);

test("a spreadsheet's apostrophe is dropped from ids, addresses, numbers and formulas, and only once", () => {
  const { accepted } = read(`user_id,email,code\n'007,'a@example.com,'0042\n''t,,'=1+1\n="'u",,'2027-03-01`);
  expect(accepted).toEqual([
    { row: 2, user: '007', addresses: { email: 'a@example.com' }, cells: ['0042'] },
    { row: 3, user: "'t", cells: ['=1+1'] },
    { row: 4, user: "'u", cells: ['2027-03-01'] },
  ]);
});

test('a file of many short lines is cut by lines, and loses none', () => {
  expect(read(`user_id\r${'u\r'.repeat(20_005)}`).accepted.at(-1)).toEqual({ user: 'u', row: 20_006 });
});

test('any table comes back as it was written, wherever the slices are cut', () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a杭👩,;"\n\t '), maxLength: 8 }).map((text) => text.trim());
  const table = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 30 });
  const style = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t'),
    record_delimiter: fc.constantFrom('\n', '\r\n'),
  });
  const encoding = fc.constantFrom('utf-8', 'utf-16le');
  fc.assert(
    fc.property(table, style, encoding, fc.integer({ min: 100, max: 200 }), (rows, style, charset, slice) => {
      const text = stringify([['user_id', 'a', 'b'], ...rows.map((cells, n) => [`u${n}`, ...cells])], {
        ...style,
        quoted_match: /\n/,
      });
      expect(read(Buffer.from(`\ufeff${text}`, charset), { charset }, slice)).toEqual({
        accepted: rows.map((cells, n) => ({ user: `u${n}`, row: n + 2, cells })),
        rejected: [],
      });
    }),
    { seed: 7, numRuns: 150 },
  );
});

test.each([
  [
    'national numbers, one of which is also valid abroad',
    'CN',
    ['13800138000', '13122345678'],
    ['+8613800138000', '+8613122345678'],
  ],
  ['one national number that is also valid abroad', 'CN', ['13122345678'], ['+8613122345678']],
  ['the home country code with its + lost', 'CN', ['8613800138000'], ['+8613800138000']],
  ['foreign numbers with their + lost', 'CN', ['12025550143', '13122345678', '+14155550143'], ['+14155550143']],
  [
    'one foreign number among national ones',
    'CN',
    ['13800138000', '13900139000', '12025550143'],
    ['+8613800138000', '+8613900139000'],
  ],
  ['a Mexican mobile number in its old form, with its + lost', 'DE', ['5215512345678'], []],
  ['a foreign number that would be national with a leading 0', 'DE', ['33612345678'], []],
])('a column of %s reaches no wrong phone', (_, region, cells, phones) => {
  const { accepted, rejected } = read(`user_id,phone\n${cells.map((cell) => `u,${cell}`).join('\n')}`, { region });
  expect(accepted.map(({ addresses }) => addresses.phone)).toEqual(phones);
  expect(rejected.filter(({ reason }) => reason.includes('with its + lost'))).toHaveLength(
    cells.length - phones.length,
  );
});
