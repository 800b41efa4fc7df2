import { idOf, type Report, type Row, tenantOf } from '../notifications/notification.ts';
import { changeRow } from '../notifications/store.ts';
import { log } from '../platform/log.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Key } from '../platform/table.ts';
import { epochSeconds, iso, MINUTE } from '../platform/time.ts';

type Reporting = Needs<'main' | 'inbox' | 'publishStatus' | 'alertOperator'>;

/** An outage fails thousands of notifications, and the operator needs to hear of it once. */
const ALERT_EVERY = 5 * MINUTE;

/** Tells the bus and the operator what has happened to a row, at least once. */
export async function sendReports(services: Reporting, key: Key): Promise<void> {
  const row = await services.inbox.get<Row>(key);
  if (!row?.reports) return;
  const { reports, user, scene, bizId } = row;
  const about = { tenant: tenantOf(row), id: idOf(row), user, scene, bizId };
  for (const report of reports) if (report.type === 'failed') await alertOfFailure(services, row, report);
  if (row.reported)
    await services.publishStatus(reports.map((report) => ({ ...about, ...report, at: iso(report.at) })));

  const told = new Set(reports.map((report) => JSON.stringify([report.type, report.channel, report.at])));
  const edit = (current: Row) => {
    current.reports = current.reports?.filter(
      (report) => !told.has(JSON.stringify([report.type, report.channel, report.at])),
    );
  };
  const written = await changeRow(services.inbox, row, edit, { by: 'sweeper' });
  if (written?.row.reports) await sendReports(services, key);
}

async function alertOfFailure(
  { main, alertOperator }: Reporting,
  row: Row,
  { channel, reason }: Report,
): Promise<void> {
  const [tenant, id] = [tenantOf(row), idOf(row)];
  log('final_failed', { tenant, id, channel });
  const key = { pk: `alerted#${tenant}`, sk: channel };
  const { item } = await main.change<Item & { id: string; until: number }>(key, (last) => {
    const until = Date.now() + ALERT_EVERY;
    return last && last.until > Date.now() ? undefined : { ...key, id, until, ttl: epochSeconds(until) };
  });
  // The row that took the slot sends the alert, and sends it again if its job is repeated.
  if (item?.id !== id) return;
  const advice = 'GET /v1/failures lists every failure, and POST /v1/notifications/{id}/retry tries one again.';
  await alertOperator(
    `Belfry: ${channel} failed for good in ${tenant}`,
    JSON.stringify({ status: 'final_failed', tenant, id, scene: row.scene, channel, reason, advice }),
  );
}
