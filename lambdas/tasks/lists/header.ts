import { Problem } from '../../platform/problem.ts';
import { folded } from '../../scenes/columns.ts';
import { type readLine, readRecords } from './records.ts';

export interface Header {
  delimiter: string;
  /** Its own row number. */
  row: number;
  /** Each column's name, which is empty if it has none. */
  names: string[];
}

const DELIMITERS = [',', ';', '\t', '|', '，'];
const ROWS_SEARCHED = 50;
const MAX_COLUMNS = 100;

/** Folded, as are the names that they are compared with. */
const ROLES: Record<string, 'user' | 'email' | 'phone'> = {
  userid: 'user',
  email: 'email',
  emailaddress: 'email',
  phone: 'phone',
  phonenumber: 'phone',
};

export const roleOf = (name: string) => (Object.hasOwn(ROLES, folded(name)) ? ROLES[folded(name)] : undefined);
export const dataColumns = ({ names }: Header) => names.filter((name) => name && !roleOf(name));
export const refusal = (code: string, detail: string) => new Problem('refused', code, detail);

export const ENCODING_ADVICE =
  'Save the file as "CSV UTF-8", or declare its charset and send it as bytes: Content-Type application/octet-stream, with ?charset=gbk for example.';

/** The header is the first row that has a `user_id` cell, and the delimiter is whichever makes it so. */
export function findHeader(text: string): Header {
  const start = text.split(/\r\n|\n|\r/, 2 * ROWS_SEARCHED);
  const hasUser = (record: ReturnType<typeof readLine>) =>
    'cells' in record && record.cells.some((cell) => roleOf(cell) === 'user');
  const candidates = DELIMITERS.flatMap((delimiter) => {
    const { records } = readRecords(start.join('\n'), delimiter, true);
    const index = records.slice(0, ROWS_SEARCHED).findIndex(hasUser);
    const record = records[index];
    return record && 'cells' in record
      ? [{ delimiter, row: index + 1, names: record.cells.map((name) => name.trim()) }]
      : [];
  });
  const [header] = candidates.sort((a, b) => b.names.length - a.names.length || a.row - b.row);
  if (header) return checked(header);
  if (/^PK\p{Cc}{2}/u.test(text)) throw refusal('not_csv', 'This is a workbook. Save it as "CSV UTF-8".');
  if (/[\0\ufffd]/.test(start.join()))
    throw refusal('wrong_charset', `The file is not text in its charset. ${ENCODING_ADVICE}`);
  const first = start.find((line) => line.trim());
  if (!first) throw refusal('empty_list', 'The file is empty.');
  const found = JSON.stringify(first.slice(0, 200));
  throw refusal('no_header', `None of the first ${ROWS_SEARCHED} rows has a user_id column. The first is ${found}.`);
}

function checked(header: Header): Header {
  const { row, names } = header;
  const refuse = (detail: string) => refusal('bad_header', `Row ${row}: the header ${detail}`);
  if (names.some((name) => name.includes('\ufffd'))) {
    throw refusal('wrong_charset', `Row ${row}: the header is not text in the file's charset. ${ENCODING_ADVICE}`);
  }
  const named = names.filter(Boolean);
  if (named.length > MAX_COLUMNS) throw refuse(`has more than ${MAX_COLUMNS} columns.`);
  if (named.some((name) => name.length > 100)) throw refuse('has a name longer than 100 characters.');
  const twice = [...Map.groupBy(named, (name) => roleOf(name) ?? ` ${folded(name) || name}`).values()].find(
    (alike) => alike.length > 1,
  );
  if (twice) throw refuse(`names one column twice: ${twice.map((name) => JSON.stringify(name)).join(' and ')}.`);
  return header;
}
