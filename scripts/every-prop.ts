import { Stack } from 'aws-cdk-lib';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { HostedZone } from 'aws-cdk-lib/aws-route53';
import { Topic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import { Belfry } from '../lib/belfry.ts';
import type { BelfryProps } from '../lib/props.ts';

/** A team's own stack that gives Belfry every prop, for the tests and the linters. */
export function stackWithEveryProp(app: Construct): Stack {
  const stack = new Stack(app, 'EveryProp', { env: { account: '111122223333', region: 'eu-west-1' } });
  const arn = (service: string, resource: string) => stack.formatArn({ service, resource });
  const props: Required<BelfryProps> = {
    bus: EventBus.fromEventBusName(stack, 'Bus', 'company'),
    sources: ['shop', 'merchant.*'],
    channels: ['email', 'sms'],
    ses: true,
    concurrency: { transactional: 50, system: 10, marketing: 6 },
    catchUpPerMinute: 60_000,
    retentionDays: 30,
    allowedOrigins: ['https://shop.example.com'],
    requestsPerSecond: 500,
    domain: {
      name: 'notify.example.com',
      socketName: 'live.example.com',
      certificate: Certificate.fromCertificateArn(stack, 'Certificate', arn('acm', 'certificate/0123abcd')),
      hostedZone: HostedZone.fromHostedZoneAttributes(stack, 'Zone', {
        hostedZoneId: 'Z0123',
        zoneName: 'example.com',
      }),
    },
    encryptionKey: new Key(stack, 'Key', { enableKeyRotation: true }),
    alarmTopic: Topic.fromTopicArn(stack, 'Pager', arn('sns', 'pager')),
    runbookUrl: 'https://wiki.example.com/belfry',
    vpc: Vpc.fromVpcAttributes(stack, 'Vpc', {
      vpcId: 'vpc-0123abcd',
      availabilityZones: ['eu-west-1a'],
      privateSubnetIds: ['subnet-0123abcd'],
      privateSubnetRouteTableIds: ['rtb-0123abcd'],
    }),
    vpcSubnets: { onePerAz: true },
  };
  const producer = new Role(stack, 'Producer', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  new Belfry(stack, 'Notifications', props).grantSend(producer, 'shop');
  return stack;
}
