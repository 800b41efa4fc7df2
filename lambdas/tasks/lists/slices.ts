import { invalid } from '../../platform/problem.ts';
import { ENCODING_ADVICE, findHeader, type Header, refusal } from './header.ts';
import type { Part } from './parts.ts';
import { readRecords } from './records.ts';
import { type RowRules, readRows } from './rows.ts';

export const SLICE_BYTES = 512 * 1024;

/** How far a file has been read. It is all that the next slice needs, so reading can stop and go on anywhere. */
export interface Position {
  offset: number;
  rows: number;
  header?: Header;
  /** The start of a record that the slice before did not finish. */
  rest?: string;
}

export interface Format extends Omit<RowRules, 'header'> {
  charset?: string;
}

export function decoderFor(charset = 'utf-8'): TextDecoder {
  try {
    return new TextDecoder(charset, { fatal: true });
  } catch {
    throw invalid(`charset: ${JSON.stringify(charset)} is not a known charset, such as utf-8, gbk or windows-1252`);
  }
}

/** Reads the whole lines in `bytes`, which begin at the position's offset. */
export function readSlice(bytes: Buffer, last: boolean, from: Position, format: Format): { part: Part; to: Position } {
  const decoder = decoderFor(format.charset);
  const whole = last ? bytes : bytes.subarray(0, endOfLines(bytes, decoder.encoding));
  if (!last && !whole.length) {
    throw refusal(
      'not_csv',
      `After row ${from.rows} comes a line of more than ${SLICE_BYTES} bytes. Is this a CSV file?`,
    );
  }
  const text = (from.rest ?? '') + decode(decoder, whole, from);
  const header = from.header ?? findHeader(text);
  const { records, rest } = readRecords(text, header.delimiter, last);
  return {
    part: readRows(records, from.rows + 1, { ...format, header }),
    to: { offset: from.offset + whole.length, rows: from.rows + records.length, header, rest },
  };
}

/** In every charset but UTF-16, the bytes of a line break are part of no other character. */
function endOfLines(bytes: Buffer, encoding: string): number {
  const width = encoding.startsWith('utf-16') ? 2 : 1;
  const unitAt = (at: number) => (encoding === 'utf-16be' ? bytes.readUIntBE(at, width) : bytes.readUIntLE(at, width));
  const top = bytes.length - (bytes.length % width);
  for (let end = top; end > 0; end -= width) {
    // A carriage return at the very end may have its line feed in the next slice.
    if (unitAt(end - width) === 0x0a || (unitAt(end - width) === 0x0d && end < top)) return end;
  }
  return 0;
}

function decode(decoder: TextDecoder, bytes: Buffer, { offset, rows }: Position): string {
  const refuse = (detail: string) => refusal('wrong_charset', `${detail} ${ENCODING_ADVICE}`);
  if (!offset && decoder.encoding !== 'utf-8' && bytes.toString('hex', 0, 3) === 'efbbbf') {
    throw refusal(
      'wrong_charset',
      `The file begins with UTF-8's byte order mark, but was declared ${decoder.encoding}.`,
    );
  }
  try {
    return decoder.decode(bytes);
  } catch {
    const [before = ''] = new TextDecoder(decoder.encoding).decode(bytes).split('\ufffd', 1);
    throw refuse(`Near row ${rows + before.split(/\r\n|\n|\r/).length}, the file is not valid ${decoder.encoding}.`);
  }
}
