import { readEmail } from '../../channels/email/address.ts';
import { userId } from '../../contract/fields.ts';
import { check, invalid, Problem } from '../../platform/problem.ts';
import type { TaskRecipient } from '../task.ts';
import { ENCODING_ADVICE, type Header, roleOf } from './header.ts';
import type { ListPart } from './parts.ts';
import { type PhoneCell, phoneReader } from './phones.ts';
import type { CsvRecord } from './records.ts';

export interface RowRules {
  header: Header;
  /** Where a phone number with no country code is. */
  region?: string;
}

/** A batch's rows are stored as one item. */
const MAX_ROW_BYTES = 3000;
const PHONES_SAMPLED = 200;

/** A long number as Excel shows and saves it. Its last digits are lost if the exponent outruns the decimals. */
const SCIENTIFIC = /^[+-]?\d(?:[.,](\d+))?E\+(\d+)$/i;
const EXCEL_ERROR = /^#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#{2,})$/;
/** An apostrophe before what a spreadsheet would take for a number, a date or a formula. */
const MARKED_AS_TEXT = /^'(?=\d[\d\s.,:/-]*$|[=+@-][^']*$)/;

/** Sorts records into recipients and rejections. `firstRow` is the number of the first record. */
export function readRows(records: CsvRecord[], firstRow: number, rules: RowRules): ListPart {
  const part: ListPart = { accepted: [], rejected: [] };
  const columns = rules.header.names.map((name) => ({ name, role: roleOf(name) }));
  const phoneColumn = columns.findIndex(({ role }) => role === 'phone');
  const phones = records
    .slice(0, PHONES_SAMPLED)
    .map((record) => cellText(('cells' in record && record.cells[phoneColumn]) || '', 'phone'));
  const readPhone = phoneReader(phones, rules.region);
  for (const [index, record] of records.entries()) {
    const row = firstRow + index;
    if (row <= rules.header.row) continue;
    try {
      if ('fault' in record) throw invalid(`The row ${record.fault}.`);
      const cells = record.cells.map((cell, column) => cellText(cell, columns[column]?.role));
      // Files that were joined together repeat their header.
      const isHeader = () => columns.every(({ name }, column) => name === (cells[column] ?? ''));
      if (cells.some(Boolean) && !isHeader()) part.accepted.push({ ...readRow(cells, columns, readPhone), row });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      part.rejected.push({ row, reason: error.message.slice(0, 400) });
    }
  }
  return part;
}

/**
 * `'007` and `="007"` keep a spreadsheet from reading a number, and fixed-width exports pad with NUL. Template data is
 * prose, where an apostrophe can also begin a word, as in 's-Hertogenbosch.
 */
const cellText = (cell: string, role: string | undefined) =>
  cell
    .replace(/(?<!\0)\0+$/, '')
    .trim()
    .replace(role ? /^'/ : MARKED_AS_TEXT, '')
    .replace(/^="([^"]*)"$/, '$1')
    .replace(/\r\n?/g, '\n');

function readRow(
  cells: string[],
  columns: { name: string; role?: string }[],
  readPhone: (cell: string) => PhoneCell,
): TaskRecipient {
  const width = columns.findLastIndex(({ name }) => name) + 1;
  if (cells.length < width || cells.slice(width).some(Boolean)) {
    const advice = cells.length < width ? '' : ' Put quotes around a cell that holds the delimiter.';
    const count = cells.length === 1 ? 'one cell' : `${cells.length} cells`;
    throw invalid(`The row has ${count}, and the header ${width}.${advice}`);
  }
  if (Buffer.byteLength(JSON.stringify(cells)) > MAX_ROW_BYTES)
    throw invalid(`The row is over ${MAX_ROW_BYTES} bytes.`);

  const recipient: TaskRecipient = { user: '' };
  for (const [index, { name, role }] of columns.entries()) {
    const cell = cells[index] ?? '';
    if (!name) continue;
    requireIntact(name, cell, role);
    if (role === 'user') recipient.user = cell.replace(/^[\u200b\u200e\u200f]+|[\u200b\u200e\u200f]+$/g, '');
    else if (!role) recipient.cells = [...(recipient.cells ?? []), cell];
    else if (cell && role === 'email') recipient.addresses = { ...recipient.addresses, email: readEmail(cell) };
    else if (cell) {
      const { number, bare } = readPhone(cell);
      recipient.addresses = { ...recipient.addresses, phone: number };
      recipient.barePhone = bare;
    }
  }
  if (!recipient.user) throw invalid('user_id: is empty');
  if (recipient.user.includes('\n')) throw invalid('user_id: runs over several lines; is a quote out of place?');
  check(userId, recipient.user, 'user_id');
  return recipient;
}

function requireIntact(name: string, cell: string, role: string | undefined): void {
  if (cell.includes('\ufffd')) throw invalid(`${name}: has U+FFFD in place of a lost character. ${ENCODING_ADVICE}`);
  if (/[^\P{Cc}\t\n]/u.test(cell)) throw invalid(`${name}: has control characters`);
  if (EXCEL_ERROR.test(cell)) throw invalid(`${name}: holds the spreadsheet error ${cell}`);
  const [, decimals = '', exponent] = SCIENTIFIC.exec(cell) ?? [];
  if (exponent && (role || Number(exponent) > decimals.length)) {
    throw invalid(
      `${name}: ${cell} is a number that a spreadsheet has shortened. Format the column as text and enter it again.`,
    );
  }
}
