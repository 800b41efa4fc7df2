export interface Line {
  measure: string;
  value: number;
  unit?: '$' | '×' | 'ms' | 'MB';
  /** The most that the value may be. */
  target?: number;
  note?: string;
}

const digits = (value: number) =>
  value >= 100 ? Math.round(value).toLocaleString('en') : value.toFixed(value >= 10 ? 1 : 2);

export function shown(value: number, unit = ''): string {
  return unit === '$' ? `$${digits(value)}` : `${digits(value)}${unit === '×' || !unit ? unit : ` ${unit}`}`;
}

export function table(lines: Line[]): string {
  const rows = lines.map(({ measure, value, unit, target, note = '' }) => {
    const goal =
      target === undefined
        ? ''
        : `${shown(target, unit).replace(/\.0+(?!\d)/, '')} ${value <= target ? 'met' : 'MISSED'}`;
    return `| ${measure} | ${shown(value, unit)} | ${goal} | ${note} |`;
  });
  return ['| Measure | Result | Target | Detail |', '|---|---|---|---|', ...rows].join('\n');
}

/** The hottest keys of a workload, as units for each of its `count` notifications. */
export function heat({ hottest }, count: number): string {
  const one = (key) =>
    key
      ? `${key.index ?? ''} ${key.partition.slice(0, 36)} (${(key.units / count).toFixed(3)} ${key.kind}s)`.trim()
      : 'none';
  return `hottest key: ${one(hottest.partition)}; hottest index key: ${one(hottest.index)}`;
}
