import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { DynamoDBStreamEvent } from 'aws-lambda';
import { handOn } from '../notifications/dispatch.ts';
import type { Row } from '../notifications/notification.ts';
import { openServices } from '../platform/services.ts';
import { lambda } from './lambda.ts';

const services = openServices('relay');

export const handler = lambda(({ Records }: DynamoDBStreamEvent) => {
  const rows = Records.map(({ dynamodb }) => unmarshall(dynamodb?.NewImage as Record<string, AttributeValue>) as Row);
  return handOn(
    services,
    rows.map((row) => ({ row, signal: row.signal ?? '' })),
  );
});
