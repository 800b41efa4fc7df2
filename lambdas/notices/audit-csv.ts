import { stringify } from 'csv-stringify/sync';
import type { Recipient } from '../contract/notices.ts';

const COLUMNS = {
  user_id: 'user',
  tenant: 'tenant',
  state: 'state',
  late: 'late',
  expanded_at: 'expandedAt',
  delivered_at: 'deliveredAt',
  read_at: 'readAt',
  acknowledged_at: 'acknowledgedAt',
  expired_at: 'expiredAt',
  reminded_at: 'remindedAt',
  task_id: 'taskId',
} satisfies Record<string, keyof Recipient>;

const MONTH = '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
/** Excel shows a longer number in scientific notation, and drops its digits after the 15th. */
const SHORT_INTEGER = /^(0|[1-9]\d{0,10})$/;
/** What a spreadsheet would run as a formula, or rewrite as a number, a date or a truth value. */
const NOT_TEXT = [
  /^[\s\p{Cc}]*[=+\-@＝＋－＠]|^[\s']/u,
  /^(?=.*\p{Nd})[\p{Nd}\p{Sc}\s.,:/%()+\-e年月日]+([ap]m?)?$/iu,
  new RegExp(`^(true|false|(\\d+[-/ ]?)?${MONTH}[-/ ]?\\d[\\d, /-]*|\\d+[-/ ]?${MONTH})$`, 'i'),
];

/** An apostrophe keeps a cell as text. One is also put before an apostrophe, so taking one off always undoes it. */
export const asText = (cell: string): string =>
  !SHORT_INTEGER.test(cell) && NOT_TEXT.some((form) => form.test(cell)) ? `'${cell}` : cell;

/** Where semicolons or tabs separate cells, an unquoted one would start a new cell, which could be a formula. */
const lines = (rows: string[][]) => stringify(rows, { record_delimiter: 'windows', quoted_match: /[;\t\r\n]/ });

/** The byte order mark tells Excel that the file is UTF-8. */
export const CSV_HEAD = `\ufeff${lines([Object.keys(COLUMNS)])}`;

export function csvOf(recipients: Recipient[]): string {
  const cell = (value: string | boolean = '') => (typeof value === 'string' ? asText(value) : value ? 'yes' : 'no');
  return lines(recipients.map((recipient) => Object.values(COLUMNS).map((field) => cell(recipient[field]))));
}
