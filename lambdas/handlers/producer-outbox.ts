import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { DynamoDBStreamEvent } from 'aws-lambda';
import type { OutboxItem } from '../contract/bus.ts';
import { forward, sweepOutbox } from '../intake/producer-outbox.ts';
import { openServices } from '../platform/services.ts';
import { SECOND } from '../platform/time.ts';
import { lambda } from './lambda.ts';

const services = openServices('producer-outbox');

/** The stream brings records, and the schedule none. */
export const handler = lambda(({ Records }: Partial<DynamoDBStreamEvent>, context) => {
  if (!Records) return sweepOutbox(services, () => context.getRemainingTimeInMillis() > 15 * SECOND);
  const images = Records.map(({ dynamodb }) => dynamodb?.NewImage as Record<string, AttributeValue>);
  return forward(
    services,
    images.map((image) => unmarshall(image) as OutboxItem),
  );
});
