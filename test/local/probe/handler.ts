import * as sockets from '@aws-sdk/client-apigatewaymanagementapi';
import * as dynamodb from '@aws-sdk/client-dynamodb';
import * as events from '@aws-sdk/client-eventbridge';
import * as s3 from '@aws-sdk/client-s3';
import * as secrets from '@aws-sdk/client-secrets-manager';
import * as ses from '@aws-sdk/client-sesv2';
import * as sns from '@aws-sdk/client-sns';
import * as sqs from '@aws-sdk/client-sqs';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';

const once = { maxAttempts: 1 };
const clients = {
  dynamodb: new dynamodb.DynamoDB(once),
  events: new events.EventBridge(once),
  s3: new s3.S3({ ...once, requestChecksumCalculation: 'WHEN_REQUIRED' }),
  secrets: new secrets.SecretsManager(once),
  ses: new ses.SESv2(once),
  sns: new sns.SNS(once),
  sockets: new sockets.ApiGatewayManagementApi({ ...once, endpoint: process.env.CALLBACK_URL }),
  sqs: new sqs.SQS(once),
};

const presignable = { PutObjectCommand: s3.PutObjectCommand, GetObjectCommand: s3.GetObjectCommand };

const routes = {
  '/sdk': ({ service, method, input }) =>
    clients[service][method](input).catch((error) => ({ error: error.name, Item: error.Item })),
  '/presign': async ({ command, input }) => ({
    url: await getSignedUrl(clients.s3, new presignable[command](input), { expiresIn: 600 }),
  }),
  '/fetch': async ({ url }) => ({ text: await (await fetch(url, { method: 'POST', body: 'hello' })).text() }),
  '/state': () => ({ now: Date.now(), date: new Date(), key: process.env.AWS_ACCESS_KEY_ID }),
  '/hang': () => new Promise(() => setInterval(() => {}, 1000)),
};

async function consume(records) {
  for (const { body } of records.filter(({ body }) => body === 'loop')) {
    await clients.sqs.sendMessage({ QueueUrl: process.env.JOBS_URL, MessageBody: body });
  }
  const failed = records.filter((record) => JSON.stringify(record).includes('poison'));
  if (failed[0]?.dynamodb) throw new Error('Poisoned batch');
  return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
}

/** Logs each event from AWS, and does what an HTTP request tells it to. */
export async function handler(event) {
  if (event.rawPath)
    return (routes[event.rawPath] ?? (() => ({ event })))(event.rawPath in routes && JSON.parse(event.body));
  console.log(JSON.stringify(event));
  if (event.Records) return consume(event.Records);
  return { statusCode: event.queryStringParameters?.token === 'bad' ? 401 : 200 };
}
