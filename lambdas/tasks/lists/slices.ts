import { invalid } from '../../platform/problem.ts';
import { ENCODING_ADVICE, findHeader, type Header, refusal } from './header.ts';
import type { ListPart } from './parts.ts';
import { readRecords } from './records.ts';
import { type RowRules, readRows } from './rows.ts';

export const SLICE_BYTES = 512 * 1024;
/** The time that a slice takes goes by its lines, however short they are. */
const SLICE_LINES = 20_000;

/** How far a file has been read. It is all that the next slice needs, so reading can stop and go on anywhere. */
export interface Position {
  offset: number;
  rows: number;
  header?: Header;
  /** The start of a record that the slice before did not finish. */
  rest?: string;
}

export interface ListFormat extends Omit<RowRules, 'header'> {
  charset?: string;
  /** Some of the file was not UTF-8, and was replaced before it reached Belfry. */
  mangled?: boolean;
}

export function decoderFor(charset = 'utf-8'): TextDecoder {
  try {
    return new TextDecoder(charset, { fatal: true });
  } catch {
    throw invalid(`charset: ${JSON.stringify(charset)} is not a known charset, such as utf-8, gbk or windows-1252`);
  }
}

/**
 * Reads the whole lines in `bytes`, which begin at the position's offset and, if `atEnd`, run to the end of the file.
 */
export function readSlice(
  bytes: Buffer,
  atEnd: boolean,
  from: Position,
  format: ListFormat,
): { part: ListPart; to: Position } {
  const decoder = decoderFor(format.charset);
  const whole = bytes.subarray(0, endOfLines(bytes, decoder.encoding, atEnd));
  const last = atEnd && whole.length === bytes.length;
  if (!last && !whole.length) {
    throw refusal(
      'not_csv',
      `After row ${from.rows} comes a line of more than ${SLICE_BYTES} bytes. Is this a CSV file?`,
    );
  }
  const text = (from.rest ?? '') + decode(decoder, whole, from);
  const header = from.header ?? findHeader(text);
  if (format.mangled && text.includes('\ufffd')) throw notInCharset(text, decoder.encoding, from.rows);
  const { records, rest } = readRecords(text, header.delimiter, last);
  return {
    part: readRows(records, from.rows + 1, { ...format, header }),
    to: { offset: from.offset + whole.length, rows: from.rows + records.length, header, rest },
  };
}

/** Where the slice ends. In every charset but UTF-16, the bytes of a line break are part of no other character. */
function endOfLines(bytes: Buffer, encoding: string, atEnd: boolean): number {
  const width = encoding.startsWith('utf-16') ? 2 : 1;
  const unitAt = (at: number) => (encoding === 'utf-16be' ? bytes.readUIntBE(at, width) : bytes.readUIntLE(at, width));
  let [end, lines] = [0, 0];
  // The last character is only looked ahead to, since a carriage return may have its line feed in the next slice.
  for (let at = 0; at + 2 * width <= bytes.length; at += width) {
    const unit = unitAt(at);
    if (unit !== 0x0a && (unit !== 0x0d || unitAt(at + width) === 0x0a)) continue;
    end = at + width;
    if (++lines === SLICE_LINES) return end;
  }
  return atEnd ? bytes.length : end;
}

function decode(decoder: TextDecoder, bytes: Buffer, { offset, rows }: Position): string {
  if (!offset && decoder.encoding !== 'utf-8' && bytes.toString('hex', 0, 3) === 'efbbbf') {
    throw refusal(
      'wrong_charset',
      `The file begins with UTF-8's byte order mark, but was declared ${decoder.encoding}.`,
    );
  }
  try {
    return decoder.decode(bytes);
  } catch {
    throw notInCharset(new TextDecoder(decoder.encoding).decode(bytes), decoder.encoding, rows);
  }
}

/** `text` follows the first `rows`, and has U+FFFD in place of the bytes that were wrong. */
function notInCharset(text: string, encoding: string, rows: number) {
  const [before = ''] = text.split('\ufffd', 1);
  const row = rows + before.split(/\r\n|\n|\r/).length;
  return refusal('wrong_charset', `Near row ${row}, the file is not valid ${encoding}. ${ENCODING_ADVICE}`);
}
