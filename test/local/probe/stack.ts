import { join } from 'node:path';
import { App, CfnOutput, Duration, Stack } from 'aws-cdk-lib';
import * as gateway from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration, WebSocketLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { AttributeType, BillingMode, ProjectionType, StreamViewType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { EventBus, Rule } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq, SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Bucket, HttpMethods } from 'aws-cdk-lib/aws-s3';
import { Schedule, ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { buildSync } from 'esbuild';
import { afterAll } from 'vitest';
import { temporaryFolder } from '../../support/folder.ts';

function bundleProbe(outdir: string) {
  buildSync({
    entryPoints: [join(import.meta.dirname, 'handler.ts')],
    outfile: join(outdir, 'index.mjs'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    banner: { js: "import{createRequire as r_}from'node:module';const require=r_(import.meta.url);" },
  });
  return lambda.Code.fromAsset(outdir);
}

/** A stack with one of everything, so that the runtime is tested apart from the product. Gives its assembly. */
export function synthesizeProbe(): string {
  const folder = temporaryFolder(afterAll);
  const app = new App({ outdir: join(folder, 'assembly') });
  const stack = new Stack(app, 'Probe');
  const key = (name: string) => ({ name, type: AttributeType.STRING });
  const table = new Table(stack, 'Table', {
    tableName: 'items',
    partitionKey: key('pk'),
    sortKey: key('sk'),
    billingMode: BillingMode.PAY_PER_REQUEST,
    timeToLiveAttribute: 'ttl',
    stream: StreamViewType.NEW_IMAGE,
  });
  table.addLocalSecondaryIndex({ indexName: 'local', sortKey: key('rank') });
  table.addGlobalSecondaryIndex({
    indexName: 'global',
    partitionKey: key('g'),
    projectionType: ProjectionType.KEYS_ONLY,
  });
  const dead = new Queue(stack, 'Dead', { queueName: 'dead' });
  const jobs = new Queue(stack, 'Jobs', { queueName: 'jobs', deadLetterQueue: { queue: dead, maxReceiveCount: 2 } });
  const parked = new Queue(stack, 'Parked', { queueName: 'parked' });
  const bus = new EventBus(stack, 'Bus');
  const targets = [new SqsQueue(jobs, { deadLetterQueue: dead })];
  new Rule(stack, 'Rule', { eventBus: bus, eventPattern: { source: ['shop'] }, targets });
  const secret = new Secret(stack, 'Secret', { secretName: 'key' });
  const cors = [{ allowedMethods: [HttpMethods.PUT], allowedOrigins: ['*'] }];
  const bucket = new Bucket(stack, 'Bucket', { bucketName: 'files', enforceSSL: true, cors });
  const topic = new Topic(stack, 'Topic', { topicName: 'alerts' });
  const webSocketApi = new gateway.WebSocketApi(stack, 'Sockets');
  const stage = new gateway.WebSocketStage(stack, 'Stage', { webSocketApi, stageName: 'live', autoDeploy: true });

  const fn = new lambda.Function(stack, 'Probe', {
    functionName: 'probe',
    code: bundleProbe(join(folder, 'code')),
    handler: 'index.handler',
    runtime: lambda.Runtime.NODEJS_24_X,
    timeout: Duration.seconds(30),
    environment: { CALLBACK_URL: stage.callbackUrl, JOBS_URL: jobs.queueUrl },
  });
  const allow = (actions: string[], resources: string[], conditions?) =>
    fn.addToRolePolicy(new PolicyStatement({ actions, resources, conditions }));
  allow(['dynamodb:*Item', 'dynamodb:Query'], [table.tableArn, `${table.tableArn}/index/local`]);
  allow(['events:PutEvents'], [bus.eventBusArn], { StringEquals: { 'events:source': 'probe' } });
  allow(['ses:SendEmail'], ['arn:aws:ses:*:*:identity/*@shop.example.com']);
  jobs.grantSendMessages(fn);
  secret.grantRead(fn);
  bucket.grantReadWrite(fn, 'lists/*');
  topic.grantPublish(fn);
  stage.grantManagementApiAccess(fn);

  fn.addEventSource(new SqsEventSource(jobs, { reportBatchItemFailures: true }));
  fn.addEventSource(
    new DynamoEventSource(table, {
      startingPosition: lambda.StartingPosition.TRIM_HORIZON,
      filters: [lambda.FilterCriteria.filter({ dynamodb: { NewImage: { signal: { S: [{ exists: true }] } } } })],
      retryAttempts: 1,
      bisectBatchOnError: true,
      onFailure: new SqsDlq(parked),
    }),
  );
  new Schedule(stack, 'Tick', { schedule: ScheduleExpression.rate(Duration.minutes(1)), target: new LambdaInvoke(fn) });
  for (const route of ['$connect', '$disconnect']) {
    webSocketApi.addRoute(route, { integration: new WebSocketLambdaIntegration(route, fn) });
  }
  const api = new gateway.HttpApi(stack, 'Http', { corsPreflight: { allowOrigins: ['*'], allowHeaders: ['x-a'] } });
  for (const path of ['/{proxy+}', '/things/{id}', '/things/all']) {
    api.addRoutes({ path, methods: [gateway.HttpMethod.POST], integration: new HttpLambdaIntegration('Probe', fn) });
  }
  const outputs = { WebSocketUrl: stage.url, BusName: bus.eventBusName, OperatorKeySecret: secret.secretArn };
  for (const [name, value] of Object.entries(outputs)) new CfnOutput(stack, name, { value });
  return app.synth().directory;
}
