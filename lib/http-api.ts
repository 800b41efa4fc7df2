import { Duration } from 'aws-cdk-lib';
import { CorsHttpMethod, HttpApi, HttpMethod, HttpRoute, HttpRouteKey } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { Construct } from 'constructs';
import { type Access, Handler } from './function.ts';
import type { Queues } from './queues.ts';
import type { Sockets } from './sockets.ts';
import type { Storage } from './storage.ts';
import { Web } from './web.ts';

export interface ApiProps {
  storage: Storage;
  queues: Queues;
  sockets: Sockets;
  retention: Access;
}

/** The HTTP API. Sending and the inbox each have a small function, so that neither loads the administrative code. */
export class Api extends Construct {
  private readonly api = new HttpApi(this, 'Api', {
    // Every credential is a bearer token and none is a cookie, so any origin may ask.
    corsPreflight: {
      allowOrigins: ['*'],
      allowMethods: [CorsHttpMethod.ANY],
      allowHeaders: ['authorization', 'content-type', 'idempotency-key', 'belfry-tenant'],
      maxAge: Duration.hours(2),
    },
  });
  readonly url = this.api.apiEndpoint;

  constructor(scope: Construct, id: string, { storage, queues, sockets, retention }: ApiProps) {
    super(scope, id);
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
        MAIN_TABLE: storage.main('get', 'query', 'put', 'update', 'delete'),
        INBOX_TABLE: storage.inbox('get', 'put', 'update', 'index:lookup'),
      },
    });
    const inbox = new Handler(this, 'Inbox', {
      bundle: 'inbox-api',
      timeoutSeconds: 28,
      access: {
        MAIN_TABLE: storage.main('get', 'put'),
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
        INBOX_TABLE: storage.inbox('get', 'query', 'put', 'update', 'index:feed', 'index:lookup', 'index:second'),
        SOCKET_CALLBACK_URL: sockets.manage('POST', 'DELETE'),
        SOCKET_URL: { value: sockets.url },
        BUCKET: storage.files.use({
          uploads: ['read', 'write'],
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
    new Web(this, 'Web', this.api);
    new HttpRoute(this, 'Default', {
      httpApi: this.api,
      routeKey: HttpRouteKey.DEFAULT,
      integration: new HttpLambdaIntegration('Admin', admin.fn),
    });
  }

  private route({ fn, node }: Handler, paths: Record<string, HttpMethod[]>): void {
    const integration = new HttpLambdaIntegration(node.id, fn);
    for (const [path, methods] of Object.entries(paths)) this.api.addRoutes({ path, methods, integration });
  }
}
