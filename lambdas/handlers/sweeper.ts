import type { Notification } from '../notifications/notification.ts';
import { queueDue } from '../notifications/writer.ts';
import { openServices } from '../platform/services.ts';
import { startBackfills } from '../scheduler/backfills.ts';
import { sweep } from '../scheduler/sweeper.ts';
import { lambda } from './lambda.ts';

const services = openServices('sweeper');

export const handler = lambda(async () => {
  await sweep(services, async (keys, horizon) =>
    queueDue(services, await services.inbox.getAll<Notification>(keys), horizon),
  );
  await startBackfills(services);
});
