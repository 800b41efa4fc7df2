import type { Counts, Stats } from '../../../lambdas/contract/operations.ts';
import { OUTSIDE_CHANNELS } from '../../../lambdas/contract/vocabulary.ts';
import { get } from '../api.ts';
import { useLoad } from '../loading.ts';
import { go, here } from '../location.ts';
import { Chart } from '../parts/chart.tsx';
import { Segments } from '../parts/fields.tsx';
import { Card, Figures, when } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { formatNumber } from '../words/format.ts';
import { term, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';

const RANGES = { '24h': ['hour', 24], '7d': ['hour', 7 * 24], '30d': ['day', 30], '90d': ['day', 90] } as const;
const MILLISECONDS = { hour: 3_600_000, day: 86_400_000 };
const COUNTS = [
  ['sent', 'Sent'],
  ['delivered', 'Delivered'],
  ['failed', 'Failed'],
] as const;

function loadStats(range: keyof typeof RANGES) {
  const [by, buckets] = RANGES[range];
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  // The server's own ranges follow its clock, which is the one that the counts are stamped by.
  const byDefault = range === '24h' || range === '30d';
  const from = byDefault ? undefined : new Date(Date.now() - (buckets - 1) * MILLISECONDS[by]).toISOString();
  return get<Stats>('/v1/stats', { by, from, timezone });
}

const countColumns = <T,>(read: (row: T, count: keyof Counts) => number) =>
  COUNTS.map(([count, label]): Column<T> => [t(label), (row) => formatNumber(read(row, count)), 'number']);

function Numbers({ stats: { by, totals, buckets }, channel }: { stats: Stats; channel: string }) {
  const chosen = OUTSIDE_CHANNELS.filter((each) => !channel || each === channel);
  const sum = (channels: Stats['totals'], count: keyof Counts) =>
    chosen.reduce((total, each) => total + channels[each][count], 0);
  const busy = buckets.filter(({ channels }) => COUNTS.some(([count]) => sum(channels, count)));
  if (!busy.length)
    return (
      <Empty
        icon="chart"
        title={t('Nothing was sent in this period')}
        hint={t('SMS, email, app push and mini program messages are counted here.')}
      />
    );
  return (
    <>
      <div class="traffic">
        <div class="stack">
          <Figures of={COUNTS.map(([count, label]) => [t(label), sum(totals, count), count])} />
          <Chart
            label={t('Chart of messages sent, delivered and failed over time')}
            daily={by === 'day'}
            times={buckets.map(({ at }) => Date.parse(at))}
            lines={COUNTS.map(([count, label]) => ({
              label: t(label),
              colour: `--${count}`,
              values: buckets.map(({ channels }) => sum(channels, count)),
            }))}
          />
        </div>
        <div class="compact">
          <Table
            label={t('By channel')}
            rows={[...OUTSIDE_CHANNELS]}
            columns={[[t('Channel'), term], ...countColumns<keyof typeof totals>((each, count) => totals[each][count])]}
          />
        </div>
      </div>
      <details class="compact">
        <summary class="muted">{t('Show the chart as a table')}</summary>
        <Table
          label={t('Over time')}
          rows={busy}
          columns={[
            [t('Time'), ({ at }) => when(at)],
            ...countColumns<(typeof busy)[number]>(({ channels }, count) => sum(channels, count)),
          ]}
        />
      </details>
    </>
  );
}

export function Traffic() {
  const { query } = here();
  const range = (Object.keys(RANGES) as (keyof typeof RANGES)[]).find((each) => each === query.range) ?? '24h';
  const channel = OUTSIDE_CHANNELS.find((each) => each === query.channel) ?? '';
  const stats = useLoad(() => loadStats(range), range, { poll: () => 30 });
  return (
    <Card
      title={t('Messages')}
      actions={
        <>
          <Segments<string>
            label={t('Channel')}
            value={channel}
            options={[['', t('All')], ...termOptions(OUTSIDE_CHANNELS)]}
            onChange={(next) => go('overview', undefined, { range, channel: next })}
          />
          <Segments
            label={t('Period')}
            value={range}
            options={[
              ['24h', t('24 hours')],
              ['7d', t('7 days')],
              ['30d', t('30 days')],
              ['90d', t('90 days')],
            ]}
            onChange={(next) => go('overview', undefined, { range: next, channel })}
          />
        </>
      }
    >
      <Loaded from={stats}>{(data) => <Numbers stats={data} channel={channel} />}</Loaded>
    </Card>
  );
}
