import type { Notification, Report } from './notification.ts';
/** A final failure is always reported, since the operator must hear of it. The rest only if the tenant asked. */
export function reportsOf(before: Notification | undefined, notification: Notification): Report[] {
  const at = Date.now();
  const reports = notification.deliveries.flatMap(({ channel, status, reason }, index): Report[] => {
    if (status === before?.deliveries[index]?.status) return [];
    if (status === 'final_failed') return [{ type: 'failed', channel, reason, at }];
    return notification.reported && (status === 'sent' || status === 'delivered')
      ? [{ type: status, channel, at }]
      : [];
  });
  if (!notification.reported) return reports;
  const readAt = (each?: Notification) => (notification.audit ? each?.audit : each?.inbox)?.readAt;
  if (readAt(notification) && !readAt(before)) reports.push({ type: 'read', channel: 'in_app', at });
  const acknowledged = notification.audit?.acknowledgedAt && !before?.audit?.acknowledgedAt;
  if (acknowledged) reports.push({ type: 'acknowledged', channel: 'in_app', at });
  return reports;
}
