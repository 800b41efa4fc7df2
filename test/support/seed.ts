import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { BatchWriteCommand, DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import { inject } from 'vitest';
import { sdkOptions } from '../../local/client.ts';
import type { Runtime } from '../../local/runtime.ts';
import { readTemplate } from '../../local/template.ts';

/** Puts items straight into the main table, for a state that would take minutes to reach through the API. */
export async function seed(runtime: Runtime, items: object[]) {
  const table = Object.keys(readTemplate(inject('assembly')).Resources).find((id) => id.includes('StorageMain'));
  const client = DynamoDBDocumentClient.from(new DynamoDBClient(sdkOptions(runtime)));
  for (let start = 0; start < items.length; start += 25) {
    const puts = items.slice(start, start + 25).map((Item) => ({ PutRequest: { Item } }));
    await client.send(new BatchWriteCommand({ RequestItems: { [table]: puts } }));
  }
  client.destroy();
}
