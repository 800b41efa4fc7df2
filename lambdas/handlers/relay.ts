import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { DynamoDBStreamEvent } from 'aws-lambda';
import { withAlerts } from '../inbox/alerts.ts';
import { dispatch } from '../notifications/dispatch.ts';
import type { Notification } from '../notifications/notification.ts';
import { parseSignal } from '../notifications/signal.ts';
import { openServices } from '../platform/services.ts';
import { lambda } from './lambda.ts';

const services = withAlerts(openServices('relay'));

export const handler = lambda(({ Records }: DynamoDBStreamEvent) => {
  const notifications = Records.map(
    ({ dynamodb }) => unmarshall(dynamodb?.NewImage as Record<string, AttributeValue>) as Notification,
  );
  return dispatch(
    services,
    notifications.map((notification) => ({ notification, signal: parseSignal(notification.signal) })),
  );
});
