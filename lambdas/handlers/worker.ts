import { takeReceipt } from '../delivery/receipts.ts';
import { sendReports } from '../delivery/reports.ts';
import { withAlerts } from '../inbox/alerts.ts';
import { updateLedger } from '../inbox/audit.ts';
import { takeEvent } from '../intake/events.ts';
import { backlogWork, release } from '../intake/release.ts';
import type { Notification } from '../notifications/notification.ts';
import { withWriter } from '../notifications/writer.ts';
import type { BusEvent, Job } from '../platform/jobs.ts';
import { openServices } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { catchUp } from '../scheduler/catch-up.ts';
import { hasCome } from '../scheduler/due.ts';
import { forEachMessage } from './lambda.ts';
import { runDue } from './leased-jobs.ts';

const services = withAlerts(openServices('worker'));

/** Only SES can put an event with its source on the default bus, so these need no signature. */
async function receiveSesEvent(detail: unknown): Promise<void> {
  const { ses, readSesEvent } = await import('../channels/email/ses.ts');
  for (const receipt of readSesEvent(detail)) await takeReceipt(services, ses.channel, receipt);
}

async function forgetSecret(key: Key): Promise<void> {
  const notification = await services.inbox.get<Notification>(key);
  if (notification?.secret && (await hasCome(notification.secret.until)))
    await withWriter(services, (writer) => writer.change(notification, { type: 'forget' }));
}

export const handler = forEachMessage(({ body }) => {
  const message: Job | BusEvent = JSON.parse(body);
  if (!('job' in message)) {
    if (message.source === 'aws.ses') return receiveSesEvent(message.detail);
    // The bus rule sent it here for the lane that it names.
    return takeEvent(services, body, { lanes: [(message.detail as { lane: 'system' | 'marketing' }).lane] });
  }
  switch (message.job) {
    case 'event':
      return takeEvent(services, message.event, { scenes: message.scenes });
    case 'release':
      return withWriter(services, (writer) => release(services, writer, message.row));
    case 'catch-up':
      return catchUp(services.inbox, message, backlogWork(services));
    case 'report':
      return sendReports(services, message.row);
    case 'record':
      return services.inbox.get<Notification>(message.row).then((notification) => updateLedger(services, notification));
    case 'forget':
      return forgetSecret(message.row);
    case 'alert':
      return services.alert(message.rows);
    case 'due':
      return runDue(services, message.item, message.hops);
    default:
      throw new Error(`The worker has no job ${message.job}`);
  }
});
