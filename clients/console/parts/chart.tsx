import { useEffect, useRef } from 'preact/hooks';
import Plot from 'uplot';
import { appearance, isDark } from '../appearance.ts';
import { formatNumber, formatTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

export interface Line {
  label: string;
  /** The CSS variable that holds its colour. */
  colour: string;
  values: number[];
}

interface ChartProps {
  label: string;
  /** Epoch milliseconds. */
  times: number[];
  daily: boolean;
  lines: Line[];
}

const HEIGHT = 230;
const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8].flatMap((step) => [step, 2 * step, 5 * step]);
const DAY: Intl.DateTimeFormatOptions = { month: 'short', day: 'numeric' };
const HOUR: Intl.DateTimeFormatOptions = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' };

function optionsFor(element: HTMLElement, { lines, daily }: ChartProps): Plot.Options {
  const style = getComputedStyle(element);
  const colour = (name: string) => style.getPropertyValue(name);
  const axis = { stroke: colour('--muted'), font: `12px ${style.fontFamily}`, ticks: { show: false } };
  const tick = (at: number) => formatTime(at, daily || new Date(at).getHours() === 0 ? DAY : HOUR);
  return {
    width: element.clientWidth,
    height: HEIGHT,
    ms: 1,
    padding: [12, 20, 0, 0],
    cursor: { y: false, drag: { x: false, y: false } },
    scales: { y: { range: (_, __, max) => [0, Math.max(4, max * 1.1)] } },
    axes: [
      {
        ...axis,
        size: 30,
        space: 72,
        grid: { show: false },
        values: (_, times) => times.map(tick),
        ...(daily && { incrs: [1, 2, 7, 14].map((days) => days * 86_400_000) }),
      },
      {
        ...axis,
        size: 48,
        incrs: WHOLE_STEPS,
        grid: { stroke: colour('--line'), width: 1 },
        values: (_, counts) => counts.map((count) => formatNumber(count, { notation: 'compact' })),
      },
    ],
    series: [
      { label: t('Time'), value: (_, at) => (at === null ? '–' : formatTime(at, daily ? DAY : { ...DAY, ...HOUR })) },
      ...lines.map(
        (line): Plot.Series => ({
          label: line.label,
          stroke: colour(line.colour),
          fill: `color-mix(in srgb, ${colour(line.colour)} 9%, transparent)`,
          width: 2,
          points: { show: false },
          value: (_, count) => (count === null ? '–' : formatNumber(count)),
        }),
      ),
    ],
  };
}

/** A picture only: whoever shows one gives the same numbers in a table. */
export function Chart(props: ChartProps) {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    const plot = new Plot(
      optionsFor(element, props),
      [props.times, ...props.lines.map(({ values }) => values)],
      element,
    );
    const observer = new ResizeObserver(() =>
      requestAnimationFrame(() => plot.setSize({ width: element.clientWidth, height: HEIGHT })),
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify(props), isDark(), appearance.language]);
  return <div class="chart" role="img" aria-label={props.label} ref={holder} />;
}
