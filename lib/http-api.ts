import { Duration } from 'aws-cdk-lib';
import { AccessLogFormat } from 'aws-cdk-lib/aws-apigateway';
import {
  CorsHttpMethod,
  HttpApi,
  HttpMethod,
  HttpRoute,
  HttpRouteKey,
  HttpStage,
  LogGroupLogDestination,
} from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import { Construct } from 'constructs';
import { deploymentOf } from './deployment.ts';
import { addDomain, throttleAt } from './domain.ts';
import { ATTACHING } from './files.ts';
import { acknowledge } from './findings.ts';
import { addLogGroup, Handler } from './function.ts';
import type { Monitor } from './monitor.ts';
import type { Parts } from './parts.ts';
import { Web } from './web.ts';

/** With no path or query, which can hold an unsubscribe token or a user's id. */
const ACCESS_LOG = {
  requestId: '$context.requestId',
  route: '$context.routeKey',
  status: '$context.status',
  ms: '$context.responseLatency',
};

/** The HTTP API. Sending and the inbox each have a small function, so that neither loads the administrative code. */
export class Api extends Construct {
  private readonly api: HttpApi;
  readonly url: string;

  constructor(scope: Construct, id: string, { options, monitor, storage, queues, sockets, retention }: Parts) {
    super(scope, id);
    this.api = new HttpApi(this, 'Api', {
      apiName: deploymentOf(this),
      createDefaultStage: false,
      corsPreflight: {
        allowOrigins: options.allowedOrigins,
        allowMethods: [CorsHttpMethod.ANY],
        allowHeaders: [
          'authorization',
          'content-type',
          'idempotency-key',
          'belfry-tenant',
          'if-match',
          'if-none-match',
        ],
        exposeHeaders: ['retry-after', 'etag'],
        maxAge: Duration.hours(2),
      },
    });
    acknowledge(
      this.api,
      'APIG4',
      'Each function checks the credential itself. The browser files and signed links need none.',
    );
    const domain = addDomain(this, options.domain, 'name');
    this.url = domain ? `https://${domain.name}` : this.api.apiEndpoint;
    // Outside this prefix each log group adds to one account-wide policy, which fills up.
    const logs = addLogGroup(this, `/aws/vendedlogs/${deploymentOf(this)}/http`);
    new HttpStage(this, 'Stage', {
      httpApi: this.api,
      autoDeploy: true,
      throttle: throttleAt(options.requestsPerSecond),
      domainMapping: domain?.mapping,
      accessLogSettings: {
        destination: new LogGroupLogDestination(logs),
        format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
      },
    });
    this.watch(monitor);

    const server = {
      QUEUES: queues.send(),
      MASTER_SECRET: storage.read('masterKey'),
      OPERATOR_SECRET: storage.read('operatorKey'),
      RETENTION_DAYS: retention,
    };
    const send = new Handler(this, 'Send', {
      bundle: 'send-api',
      timeoutSeconds: 28,
      access: {
        ...server,
        MAIN_TABLE: storage.main('get', 'query', 'put', 'update', 'delete', 'index:lookup'),
        INBOX_TABLE: storage.inbox('get', 'query', 'put', 'update', 'index:lookup'),
        BUCKET: storage.files.use(ATTACHING),
      },
    });
    const inbox = new Handler(this, 'Inbox', {
      bundle: 'inbox-api',
      timeoutSeconds: 28,
      access: {
        MAIN_TABLE: storage.main('get', 'put', 'update'),
        INBOX_TABLE: storage.inbox('get', 'query', 'put', 'index:feed', 'index:slot'),
        MASTER_SECRET: storage.read('masterKey'),
        SOCKET_URL: { value: sockets.url },
      },
    });
    const admin = new Handler(this, 'Admin', {
      bundle: 'admin-api',
      timeoutSeconds: 28,
      access: {
        ...server,
        QUEUES: queues.operate(),
        MAIN_TABLE: storage.main('get', 'query', 'put', 'update', 'delete', 'index:lookup', 'index:second'),
        INBOX_TABLE: storage.inbox(
          'get',
          'query',
          'put',
          'update',
          'index:feed',
          'index:due',
          'index:lookup',
          'index:second',
        ),
        SOCKET_CALLBACK_URL: sockets.manage('POST', 'DELETE'),
        SOCKET_URL: { value: sockets.url },
        BUCKET: storage.files.use({
          uploads: ['read', 'write', 'delete'],
          attachments: ATTACHING.attachments,
          lists: ['read', 'write'],
          exports: ['read', 'write'],
          archive: ['read'],
        }),
        API_URL: { value: this.url },
      },
    });

    const { GET, POST, PATCH, DELETE } = HttpMethod;
    this.route(send, { '/v1/notifications': [POST], '/v1/tokens': [POST] });
    this.route(inbox, {
      '/v1/inbox': [GET],
      '/v1/inbox/{proxy+}': [GET, POST, DELETE],
      '/v1/preferences': [GET, PATCH],
    });
    new Web(this, 'Web', this.api, storage.files);
    new HttpRoute(this.api, 'Rest', {
      httpApi: this.api,
      routeKey: HttpRouteKey.DEFAULT,
      integration: new HttpLambdaIntegration('Admin', admin.fn),
    });
  }

  private watch(monitor: Monitor): void {
    const { api } = this;
    const errors = api.metricServerError({ statistic: 'Sum' });
    const sums = [api.metricCount(), api.metricClientError({ statistic: 'Sum' }), errors];
    monitor.graph('API calls, and their p95 in ms', sums, [api.metricLatency({ statistic: 'p95' })]);
    const lambda = (metricName: string, statistic: string) =>
      new Metric({ namespace: 'AWS/Lambda', metricName, statistic });
    monitor.graph(
      "The account's Lambda instances and throttles",
      [lambda('ConcurrentExecutions', 'Maximum')],
      [lambda('Throttles', 'Sum')],
    );
    monitor.alarm(this, {
      title: 'API errors',
      meaning: 'Five or more calls in five minutes were answered with a 5xx.',
      metric: errors,
      threshold: 5,
    });
  }

  private route({ fn, node }: Handler, paths: Record<string, HttpMethod[]>): void {
    const integration = new HttpLambdaIntegration(node.id, fn);
    for (const [path, methods] of Object.entries(paths)) this.api.addRoutes({ path, methods, integration });
  }
}
