import { sendDelivery } from '../delivery/send.ts';
import { openServices } from '../platform/services.ts';
import { forEachMessage } from './lambda.ts';

const services = openServices('sender');

export const handler = forEachMessage(({ body, attributes }) =>
  sendDelivery(services, JSON.parse(body), Number(attributes.SentTimestamp)),
);
