import { Stack } from 'aws-cdk-lib';
import { CfnIntegrationResponse, WebSocketApi, WebSocketStage } from 'aws-cdk-lib/aws-apigatewayv2';
import { WebSocketLambdaIntegration, WebSocketMockIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { Grant } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { deploymentOf } from './deployment.ts';
import { addDomain, throttleAt } from './domain.ts';
import { acknowledge, acknowledgeWildcard } from './findings.ts';
import { type Binding, Handler } from './function.ts';
import type { ResolvedProps } from './props.ts';
import type { Storage } from './storage.ts';

/** The WebSocket API that carries live alerts. */
export class SocketApi extends Construct {
  private readonly api = new WebSocketApi(this, 'Api', {
    apiName: `${deploymentOf(this)} sockets`,
    routeSelectionExpression: '$request.body.type',
  });
  private readonly stage: WebSocketStage;
  readonly url: string;

  constructor(scope: Construct, id: string, storage: Storage, options: ResolvedProps) {
    super(scope, id);
    const domain = addDomain(this, options.domain, 'socketName');
    this.stage = new WebSocketStage(this, 'Stage', {
      webSocketApi: this.api,
      stageName: 'live',
      autoDeploy: true,
      throttle: throttleAt(options.requestsPerSecond),
      domainMapping: domain?.mapping,
    });
    this.url = domain ? `wss://${domain.name}` : this.stage.url;
    acknowledge(
      this.stage,
      'APIG1',
      'These logs need an account-wide role, which a new account lacks and a stack should not replace.',
    );
    acknowledge(
      this.api,
      'APIG4',
      "The function checks the user's token on $connect, and no other route can be reached before.",
    );

    const { fn } = new Handler(this, 'Handler', {
      bundle: 'socket',
      timeoutSeconds: 10,
      access: { MAIN_TABLE: storage.main('get', 'put', 'delete'), MASTER_SECRET: storage.read('masterKey') },
    });
    this.api.addRoute('$connect', { integration: new WebSocketLambdaIntegration('Connect', fn) });
    this.api.addRoute('$disconnect', { integration: new WebSocketLambdaIntegration('Disconnect', fn) });
    this.answerPings();
  }

  /** `POST` sends a frame and `DELETE` closes a socket. */
  manage(...methods: ('POST' | 'DELETE')[]): Binding {
    const resourceArns = methods.map((method) =>
      Stack.of(this).formatArn({
        service: 'execute-api',
        resource: this.api.apiId,
        resourceName: `${this.stage.stageName}/${method}/@connections/*`,
      }),
    );
    return {
      value: this.stage.callbackUrl,
      grant(grantee) {
        Grant.addToPrincipal({ grantee, actions: ['execute-api:ManageConnections'], resourceArns });
        for (const arn of resourceArns)
          acknowledgeWildcard(grantee, arn, 'The wildcard is the id of a socket on this API.');
      },
    };
  }

  /** API Gateway answers heartbeats itself, so an open socket runs no function. */
  private answerPings(): void {
    const integration = new WebSocketMockIntegration('Ping', {
      requestTemplates: { ping: '{"statusCode":200}' },
      templateSelectionExpression: 'ping',
    });
    const route = this.api.addRoute('ping', { integration, returnResponse: true });
    new CfnIntegrationResponse(this, 'Pong', {
      apiId: this.api.apiId,
      integrationId: integration._bindToRoute({ route, scope: this }).integrationId,
      integrationResponseKey: '$default',
      templateSelectionExpression: 'pong',
      responseTemplates: { pong: '{"type":"pong"}' },
    });
  }
}
