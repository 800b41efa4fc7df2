import { CfnOutput, Stack, type StackProps } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { Belfry } from './belfry.ts';
import type { BelfryProps } from './props.ts';

/** Belfry as a stack of its own, with the outputs that the deploy guide uses. */
export class BelfryStack extends Stack {
  readonly belfry: Belfry;

  constructor(scope: Construct, id: string, { belfry: props, ...rest }: StackProps & { belfry?: BelfryProps } = {}) {
    super(scope, id, { description: 'Belfry, a notification service', ...rest });
    const belfry = new Belfry(this, 'Belfry', props);
    const outputs = {
      HttpUrl: belfry.httpUrl,
      WebSocketUrl: belfry.webSocketUrl,
      BusName: belfry.bus.eventBusName,
      AlertTopic: belfry.alerts.topicArn,
      OperatorKeySecret: belfry.operatorKey.secretArn,
      OperatorKeyCommand: `aws secretsmanager get-secret-value --region ${this.region} --secret-id ${belfry.operatorKey.secretArn} --query SecretString --output text`,
    };
    for (const [name, value] of Object.entries(outputs)) new CfnOutput(this, name, { value });
    this.belfry = belfry;
  }
}
