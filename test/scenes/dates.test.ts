import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { text, textsFor } from './render.ts';

test.each([
  ['2027-03-04', '2027-03-04 00:00 +0000'],
  ['2027-03-04T23:30:00-08:00', '2027-03-04 23:30 -0800'],
  ['2027-03-04 08:00:00.123456 +0530', '2027-03-04 08:00 +0530'],
  ['2027-03-04T08:00', '2027-03-04 08:00 +0000'],
  ['2027/3/4', '2027-03-04 00:00 +0000'],
  ['2027年3月4日 8:05', '2027-03-04 08:05 +0000'],
  ['25/12/2027', '2027-12-25 00:00 +0000'],
  ['12/25/2027 12:15 AM', '2027-12-25 00:15 +0000'],
  ['04.04.2027', '2027-04-04 00:00 +0000'],
  ['4-Mar-2027', '2027-03-04 00:00 +0000'],
  ['March 4th, 2027 at 1:00 pm', '2027-03-04 13:00 +0000'],
  ['Thu, 04 Mar 2027 08:00:00 GMT', '2027-03-04 08:00 +0000'],
  ['Thu Mar 04 2027 08:00:00 GMT+0800 (China Standard Time)', '2027-03-04 08:00 +0800'],
  ['Thu Mar  4 08:00:00 UTC 2027', '2027-03-04 08:00 +0000'],
  ['March 4, 2027 3:05 PM EST', '2027-03-04 15:05 -0500'],
  ['March 4, 2027 3 PM', '2027-03-04 15:00 +0000'],
  [1804147200, '2027-03-04 08:00 +0000'],
  [1804147200000, '2027-03-04 08:00 +0000'],
  ['next Friday', 'next Friday'],
])('%j is read as %s', async (at, expected) => {
  expect(await text('{{ at | date: "%F %R %z" }}', { at })).toBe(expected);
});

test.each([
  ['03/04/2027', 'is ambiguous'],
  ['3.4.2027 08:00', 'is ambiguous'],
  ['03/04/27', 'is not a date'],
  ['2027-02-30', 'is not a date'],
  ['31/11/2027', 'is not a date'],
  ['2027-03-04 25:00', 'is not a date'],
  ['2027-03-04 08:00 CST', 'is not a date'],
  ['2027-03-04T08:00+99:99', 'is not a date'],
  ['Room 12', 'is not a date'],
  ['20270304', 'is not a date'],
  [46450, 'is not a date'],
])('%j is refused by every date filter: it %s', async (at, cause) => {
  for (const filter of ['date: "%F"', 'date_to_string', 'date_to_long_string', 'date_to_xmlschema', 'date_to_rfc822']) {
    await expect(text(`{{ at | ${filter} }}`, { at })).rejects.toThrow(`data.at: ${cause}`);
  }
});

test.each([
  ['de', '"%A, %-d. %B %Y"', 'Donnerstag, 4. März 2027'],
  ['ru', '"%-d %B"', '4 марта'],
  ['ru', '"%B"', 'март'],
  ['zh-CN', '"%B%-d日 %A %p%-I:%M"', '三月4日 星期四 下午3:05'],
  ['fa', '"%-d %B"', '4 مارس'],
  ['fr', '"long"', '4 mars 2027'],
  ['fr', '"%^B 100%% %%B"', 'MARS 100% %B'],
  ['en-GB', '"%x"', '04/03/2027'],
  ['en', '"time"', '3:05 PM'],
  ['de', 'nil', 'Donnerstag, 4. März 2027 um 15:05'],
  ['en', 'nil', 'Thursday, March 4, 2027 at 3:05 pm +0100'],
])('in a template in %s, %s gives %s', async (locale, pattern, expected) => {
  const data = { at: '2027-03-04T15:05:00+01:00' };
  expect(await textsFor(`{{ at | date: ${pattern} }}`, data, [{ locale: 'it' }], { locale })).toEqual([expected]);
});

test("the base templates' dates are in the tenant's language, in the reader's own form of it", async () => {
  const readers = [{}, { locale: 'en-GB' }, { locale: 'de' }];
  const texts = await textsFor('{{ at | date: "long" }}', { at: '2027-03-04' }, readers, {}, { locale: 'en-US' });
  expect(texts).toEqual(['March 4, 2027', '4 March 2027', 'March 4, 2027']);
});

test('a date stays in the script of its template', async () => {
  const data = { at: '2027-03-04' };
  expect(await textsFor('{{ at | date: "%a" }}', data, [{ locale: 'zh-TW' }], { locale: 'zh-CN' })).toEqual(['周四']);
});

test("a time prints in each recipient's zone, or else the tenant's, and a day stays that day", async () => {
  const source = '{{ at | date: "%F %R", user.timezone }} {{ day | date: "%F", user.timezone }}';
  const readers = [{ timezone: 'America/Los_Angeles' }, { timezone: 'Europe/Berlin' }, {}];
  const data = { at: '2027-03-28T01:30:00Z', day: '2027-03-04' };
  expect(await textsFor(source, data, readers, {}, { timezone: 'Asia/Shanghai' })).toEqual([
    '2027-03-27 18:30 2027-03-04',
    '2027-03-28 03:30 2027-03-04',
    '2027-03-28 09:30 2027-03-04',
  ]);
});

test('a time with no offset is not moved to a zone, and a zone must exist', async () => {
  const source = '{{ at | date: "%R", zone }}';
  await expect(text(source, { at: '2027-03-04 08:00', zone: 'Asia/Tokyo' })).rejects.toThrow('data.at: has no offset');
  await expect(text(source, { at: '2027-03-04T08:00Z', zone: 'Mars' })).rejects.toThrow(
    'data.zone: is not a time zone',
  );
});

test('a day written with slashes in either order comes out as that day, or is refused', async () => {
  const days = fc.date({ min: new Date('1990-01-01'), max: new Date('2090-01-01'), noInvalidDate: true });
  await fc.assert(
    fc.asyncProperty(days, fc.boolean(), async (date, dayFirst) => {
      const [year, month, day] = date.toISOString().slice(0, 10).split('-');
      const at = [...(dayFirst ? [day, month] : [month, day]), year].join('/');
      const result = await text('{{ at | date: "%F" }}', { at }).catch(() => 'refused');
      expect(result).toBe(day !== month && Number(day) <= 12 ? 'refused' : `${year}-${month}-${day}`);
    }),
    { seed: 1, numRuns: 300 },
  );
});
