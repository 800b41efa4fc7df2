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

/** The median on the large tenant, the slowest, and those that grow most. */
export function summary(subject: string, medians: { name: string; small: number; large: number }[]) {
  const top = (by) => medians.toSorted((a, b) => by(b) - by(a));
  const [bySpeed, byGrowth] = [top(({ large }) => large), top(({ small, large }) => large / small)];
  const list = (some) => some.map(({ name, small, large }) => `${name} ${shown(small)} to ${shown(large, 'ms')}`);
  return [
    {
      measure: `Median of ${medians.length} ${subject}, on the large tenant`,
      value: bySpeed[medians.length >> 1].large,
      unit: 'ms',
      note: `slowest: ${list(bySpeed.slice(0, Math.ceil(medians.length / 5))).join(', ')}`,
    },
    {
      measure: 'The most that one of them grows with ten times the data',
      value: byGrowth[0].large / byGrowth[0].small,
      unit: '×',
      note: list(byGrowth.slice(0, 6)).join(', '),
    },
  ];
}
