import { BEHIND_AFTER, noteLag } from '../delivery/lanes.ts';
import { takeEvent } from '../intake/events.ts';
import { openServices } from '../platform/services.ts';
import { forEachMessage } from './lambda.ts';

const services = openServices('intake');

export const handler = forEachMessage(async ({ body, attributes }) => {
  const sentAt = Number(attributes.SentTimestamp);
  await noteLag(services.main, sentAt);
  // This queue is first in, first out. Once it is behind, events move to one that tenants share fairly.
  await takeEvent(services, body, { lanes: Date.now() - sentAt < BEHIND_AFTER ? ['transactional'] : [] });
});
