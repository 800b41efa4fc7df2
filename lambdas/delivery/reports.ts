import { idOf, type Notification, type Report, tenantOf } from '../notifications/notification.ts';
import { streamWriter } from '../notifications/writer.ts';
import { log } from '../platform/log.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Key } from '../platform/table.ts';
import { epochSeconds, iso, MINUTE } from '../platform/time.ts';

type Reporting = Needs<'main' | 'inbox' | 'publishStatus' | 'alertOperator'>;

/** An outage fails thousands of notifications, and the operator needs to hear of it once. */
const ALERT_EVERY = 5 * MINUTE;

/** Tells the bus and the operator what has happened to a notification, at least once. */
export async function sendReports(services: Reporting, key: Key): Promise<void> {
  const notification = await services.inbox.get<Notification>(key);
  if (!notification?.reports) return;
  const { reports, user, scene, bizId } = notification;
  const about = { tenant: tenantOf(notification), id: idOf(notification), user, scene, bizId };
  for (const report of reports) if (report.type === 'failed') await alertOfFailure(services, notification, report);
  if (notification.reported)
    await services.publishStatus(reports.map((report) => ({ ...about, ...report, at: iso(report.at) })));

  const written = await streamWriter(services).change(notification, { type: 'reported', reports }, { defer: true });
  if (written?.reports) await sendReports(services, key);
}

async function alertOfFailure(
  { main, alertOperator }: Reporting,
  notification: Notification,
  { channel, reason }: Report,
): Promise<void> {
  const [tenant, id] = [tenantOf(notification), idOf(notification)];
  log('final_failed', { tenant, id, channel });
  const key = { pk: `alerted#${tenant}`, sk: channel };
  const { item } = await main.change<Item & { id: string; until: number }>(key, (last) => {
    const until = Date.now() + ALERT_EVERY;
    return last && last.until > Date.now() ? undefined : { ...key, id, until, ttl: epochSeconds(until) };
  });
  // The notification that took the slot sends the alert, and sends it again if its job is repeated.
  if (item?.id !== id) return;
  const advice = 'GET /v1/failures lists every failure, and POST /v1/notifications/{id}/retry tries one again.';
  await alertOperator(
    `Belfry: ${channel} failed for good in ${tenant}`,
    JSON.stringify({ status: 'final_failed', tenant, id, scene: notification.scene, channel, reason, advice }),
  );
}
