import { toJson } from '../sdk/wire.ts';

type Cell = string | number | boolean | undefined;

/** Text from users and producers must not move the cursor or retitle the terminal. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;
export const printable = (text: string) => text.replace(UNPRINTABLE, '\ufffd');
/** Escapes them instead, so that nothing is lost. */
export const printableJson = (json: string) =>
  json.replace(UNPRINTABLE, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** To stderr, so that stdout holds only the result. */
export const remark = (text: string) => console.error(printable(text));

const oneLine = (cell: Cell) => String(cell ?? '').replace(/[\n\t]+/g, ' ');
/** East Asian characters take two columns. */
const widthOf = (text: string) => text.replace(/[\u2e80-\ud7a3\uff01-\uff60]/g, '  ').length;

export function columns(rows: Cell[][]): string {
  const lines = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const line of lines) {
    for (const [index, cell] of line.entries()) widths[index] = Math.max(widths[index] ?? 0, widthOf(cell));
  }
  const pad = (cell: string, index: number) => cell + ' '.repeat((widths[index] ?? 0) - widthOf(cell));
  return lines.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}

const cellOf = (value: unknown): Cell => {
  if (Array.isArray(value) && value.every((each) => typeof each !== 'object')) return value.join(', ');
  return typeof value === 'object' ? toJson(value) : (value as Cell);
};

export function table<T>(items: T[], names: (keyof T & string)[]): string {
  if (!items.length) return 'None.';
  const heading = names.map((name) => name.replace(/[A-Z]/g, ' $&').toUpperCase());
  return columns([heading, ...items.map((item) => names.map((name) => cellOf(item[name])))]);
}

/** One field a line. */
export const fields = (value: object): string =>
  columns(Object.entries(value).flatMap(([name, each]) => (each === undefined ? [] : [[name, cellOf(each)]])));

const BAR = 30;

/** A bar that redraws itself on a terminal. In a log it is a line for each tenth of the way. */
export function progressBar() {
  const { stderr } = process;
  let tenth = -1;
  return {
    show(done: number, total: number, words: string): void {
      const share = total ? Math.min(1, done / total) : 0;
      const line = `[${'#'.repeat(Math.floor(share * BAR)).padEnd(BAR, '.')}] ${done}/${total} ${words}`;
      if (stderr.isTTY) stderr.write(`\r\x1b[K${line.slice(0, (stderr.columns || 80) - 1)}`);
      else if (Math.floor(share * 10) !== tenth) stderr.write(`${line}\n`);
      tenth = Math.floor(share * 10);
    },
    end: () => void (stderr.isTTY && stderr.write('\n')),
  };
}
