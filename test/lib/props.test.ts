import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { HostedZone } from 'aws-cdk-lib/aws-route53';
import { describe, expect, test } from 'vitest';
import { Belfry } from '../../lib/belfry.ts';
import { compilePattern } from '../../local/aws/pattern.ts';
import { stackWithEveryProp } from '../../scripts/every-prop.ts';
import { newApp, newStack, read, synthesize } from './synthesize.ts';

describe('with every prop', () => {
  const { all, statements } = read(stackWithEveryProp(newApp()));
  const envOf = (part) => all('Lambda::Function', part)[0].Environment.Variables;

  test.each([
    ['shop', { tenant: 'shop' }, ['transactional']],
    ['shop', { tenant: 'shop', lane: null }, ['transactional']],
    ['merchant.42', { tenant: 'm42', lane: 'marketing' }, ['marketing']],
    ['shop', { orderNo: '1' }, []],
    ['billing', { tenant: 'shop' }, []],
    ['belfry', { tenant: 'shop' }, []],
  ])('on the existing bus, an event from %s with %j goes to %j', (source, detail, lanes) => {
    const rules = all('Events::Rule').filter(({ EventBusName }) => EventBusName === 'company');
    const matching = rules.filter(({ EventPattern }) => compilePattern(EventPattern)({ source, detail }));
    expect(matching.map(({ id }) => /Intake([a-z]+)/.exec(id)[1])).toEqual(lanes);
  });

  test('Belfry makes no bus or topic of its own, and alarms go to the given one', () => {
    expect([...all('Events::EventBus'), ...all('SNS::Topic'), ...all('SNS::TopicPolicy')]).toEqual([]);
    for (const alarm of all('CloudWatch::Alarm')) {
      expect(alarm.AlarmActions).toEqual([envOf('Worker').ALERT_TOPIC]);
      expect(alarm.AlarmDescription).toContain('https://wiki.example.com/belfry#');
    }
  });

  test("a producer may put events with its tenant's source, and nothing else", () => {
    expect(statements('Producer')).toEqual([
      {
        Effect: 'Allow',
        Action: 'events:PutEvents',
        Resource: 'arn:aws:events:eu-west-1:111122223333:event-bus/company',
        Condition: { StringEquals: { 'events:source': 'shop' } },
      },
    ]);
  });

  test('only the senders of the chosen channels exist, and only they join the VPC', () => {
    const inside = all('Lambda::Function').filter(({ VpcConfig }) => VpcConfig);
    expect(inside.map(({ id }) => /Senders([a-z]+)/.exec(id)[1])).toEqual(['marketing', 'email', 'sms']);
    expect(all('Lambda::Function', 'Senders')).toEqual(inside);
    expect(JSON.stringify(statements('Senderssms'))).toContain('ec2:CreateNetworkInterface');
  });

  test('the key encrypts all that is stored, and each role that reads it may decrypt', () => {
    const key = { 'Fn::GetAtt': [all('KMS::Key')[0].id, 'Arn'] };
    expect(all('DynamoDB::Table').map((table) => table.SSESpecification.KMSMasterKeyId)).toEqual([key, key]);
    expect(all('SecretsManager::Secret').map((secret) => secret.KmsKeyId)).toEqual([key, key]);
    expect(JSON.stringify(all('S3::Bucket')[0].BucketEncryption)).toContain(JSON.stringify(key));
    for (const policy of all('IAM::Policy').map((each) => JSON.stringify(each))) {
      expect(policy.includes('kms:Decrypt')).toBe(/dynamodb:|secretsmanager:|s3:/.test(policy));
      if (policy.includes('s3:PutObject')) expect(policy).toContain('kms:GenerateDataKey');
    }
  });

  test("links use the custom domain, while frames still go through API Gateway's own address", () => {
    expect(envOf('Admin')).toMatchObject({
      API_URL: 'https://notify.example.com',
      SOCKET_URL: 'wss://live.example.com',
    });
    expect(JSON.stringify(envOf('Admin').SOCKET_CALLBACK_URL)).toMatch(/execute-api.*\/live/);
    expect(all('Route53::RecordSet').map(({ Name }) => Name)).toEqual(['live.example.com.', 'notify.example.com.']);
    expect(all('ApiGatewayV2::ApiMapping')).toHaveLength(2);
  });

  test('concurrency, retention, origins and the rate reach their resources', () => {
    expect(all('Lambda::EventSourceMapping', 'Intake')[0].ScalingConfig).toEqual({ MaximumConcurrency: 50 });
    expect(envOf('Intake').RETENTION_DAYS).toBe('30');
    expect(all('ApiGatewayV2::Api', 'Http')[0].CorsConfiguration.AllowOrigins).toEqual(['https://shop.example.com']);
    expect(all('ApiGatewayV2::Stage').map((stage) => stage.DefaultRouteSettings.ThrottlingRateLimit)).toEqual([
      500, 500,
    ]);
  });
});

test('with ses off, email has its sender and the stack has nothing of SES', () => {
  const { all, json } = synthesize({ belfry: { ses: false } });
  expect(all('Lambda::Function', 'email')).toHaveLength(1);
  expect(JSON.stringify(json)).not.toMatch(/AWS::SES|ses:/);
});

const domain = (stack, more) => ({
  domain: { name: 'notify.example.com', certificate: new Certificate(stack, 'Cert', { domainName: 'x.com' }), ...more },
});

test.each([
  ['concurrency.system: must be a whole number from 2 to 1000', () => ({ concurrency: { system: 1 } })],
  ['concurrency: Unrecognized key: "urgent"', () => ({ concurrency: { urgent: 5 } })],
  ['catchUpPerMinute: must be a whole number from 1000 to 300000', () => ({ catchUpPerMinute: 10 })],
  ['retentionDays: must be a whole number from 1 to 3650', () => ({ retentionDays: 0.5 })],
  ['props: Unrecognized key: "retention"', () => ({ retention: 30 })],
  ['channels.0: Invalid option', () => ({ channels: ['fax'] })],
  ['allowedOrigins.0: must be * or an origin', () => ({ allowedOrigins: ['https://example.com/'] })],
  ['bus: must be a CDK event bus', () => ({ bus: 'company', sources: ['shop'] })],
  ['sources: is required with bus', (stack) => ({ bus: new EventBus(stack, 'Bus') })],
  ["sources.0: must not match Belfry's own source", () => ({ sources: ['b*'] })],
  ['vpcSubnets: needs vpc', () => ({ vpcSubnets: {} })],
  ['vpc: needs private subnets', (stack) => ({ vpc: new Vpc(stack, 'Vpc', { natGateways: 0 }) })],
  ['domain.socketName: must differ', (stack) => domain(stack, { socketName: 'notify.example.com' })],
  ['domain.name: must be a lower-case host name', (stack) => domain(stack, { name: 'https://example.com' })],
  [
    'domain.hostedZone: does not hold notify.example.com',
    (stack) => domain(stack, { hostedZone: new HostedZone(stack, 'Zone', { zoneName: 'ample.com' }) }),
  ],
  ['ses: the China Regions have no SES', () => ({ ses: true })],
])('a bad prop stops the synthesis with "%s"', (message, propsIn) => {
  const stack = newStack('cn-north-1');
  expect(() => new Belfry(stack, 'Belfry', propsIn(stack))).toThrow(message);
});

test('grantSend refuses a tenant that cannot exist, and a source that the rules would ignore', () => {
  const stack = newStack();
  const role = new Role(stack, 'Producer', { assumedBy: new AccountRootPrincipal() });
  const belfry = new Belfry(stack, 'Belfry', { sources: ['shop'] });
  expect(() => belfry.grantSend(role, '*')).toThrow('must be 1 to 64 letters');
  expect(() => belfry.grantSend(role, 'belfry')).toThrow('is reserved');
  expect(() => belfry.grantSend(role, 'market')).toThrow('sources leaves out "market"');
});
