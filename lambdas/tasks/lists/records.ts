import { CsvError, type Options, parse } from 'csv-parse/sync';

/** A row of the file: its cells, or why they could not be told apart. */
export type CsvRecord = { cells: string[] } | { fault: string };

/** A quoted cell that runs on for longer than this was never closed. */
const MAX_RECORD_BYTES = 16_384;

const [LF, CR] = [0x0a, 0x0d];
const LENIENT: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true, ltrim: true };

/**
 * The records in some whole lines of text. A line with broken quoting spoils itself alone. Unless the text is
 * the `last`, a record that goes on past its end is given back as `rest`.
 */
export function readRecords(text: string, delimiter: string, last: boolean): { records: CsvRecord[]; rest: string } {
  const records: CsvRecord[] = [];
  for (let bytes = Buffer.from(text); bytes.length; ) {
    let read = 0;
    const keep = (cells: string[], context: { bytes: number }) => {
      records.push({ cells });
      read = context.bytes;
      return null;
    };
    try {
      parse(bytes, { ...LENIENT, delimiter, max_record_size: MAX_RECORD_BYTES, on_record: keep });
      break;
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      bytes = bytes.subarray(read);
      if (error.code === 'CSV_QUOTE_NOT_CLOSED' && !last) return { records, rest: bytes.toString() };
      const end = bytes.findIndex((byte) => byte === LF || byte === CR);
      records.push(readLine(bytes.subarray(0, end < 0 ? undefined : end), delimiter));
      bytes = bytes.subarray(end < 0 ? bytes.length : end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1));
    }
  }
  return { records, rest: '' };
}

/** Within one line a stray quote, as in `5" nail`, can only be text. */
export function readLine(line: Buffer | string, delimiter: string): CsvRecord {
  if (line.length > MAX_RECORD_BYTES) return { fault: `is longer than ${MAX_RECORD_BYTES} bytes` };
  for (const leniency of [{ rtrim: true }, { relax_quotes: true }]) {
    try {
      return { cells: parse(line, { ...LENIENT, ...leniency, delimiter })[0] ?? [] };
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
    }
  }
  return { fault: 'has a quote that is never closed' };
}
