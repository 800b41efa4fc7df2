import { Tags } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { AwsSolutionsChecks } from 'cdk-nag';
import { describe, expect, test } from 'vitest';
import { Belfry } from '../../lib/belfry.ts';
import { BelfryStack } from '../../lib/stack.ts';
import { idleBill } from '../support/idle-bill.ts';
import { newApp, newStack, read, synthesize } from './synthesize.ts';

const stack = synthesize();

describe('no upgrade replaces what holds data', () => {
  test('the stateful resources keep their logical ids, and outlive the stack', () => {
    const kept = stack.resources.filter(({ Type }) => /::(Table|Bucket|Secret)$/.test(Type));
    expect(kept.map(({ id }) => id).sort()).toEqual([
      'BelfryStorageFilesBucketA354FA2F',
      'BelfryStorageInboxFBB678D9',
      'BelfryStorageMainBB0B3AE6',
      'BelfryStorageMasterKeyDDDB6A41',
      'BelfryStorageOperatorKeyC2920156',
    ]);
    for (const each of kept) {
      expect(each).toMatchObject({ DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' });
    }
  });

  test('the bus, the APIs and the queues, which producers and messages depend on, keep theirs', () => {
    const named = stack.resources.filter(({ Type }) => /::(EventBus|Api|Queue|Topic)$/.test(Type));
    expect(named.map(({ id }) => id)).toEqual(
      expect.arrayContaining([
        'BelfryBusB764BD27',
        'BelfryHttpApi846D54D1',
        'BelfryMonitorAlertsFA67EB1E',
        'BelfryQueuesintakeF4FB9D95',
        'BelfryQueuesmarketingdeadC6C0766D',
        'BelfryQueuesmarketingsend4F57E22C',
        'BelfryQueuesmarketingwork8AD8F524',
        'BelfryQueuessystemapppush2AFB93BC',
        'BelfryQueuessystemdead17A3259A',
        'BelfryQueuessystememail7A3DF321',
        'BelfryQueuessystemminiprogram07957944',
        'BelfryQueuessystemsmsC96A1006',
        'BelfryQueuessystemwork5233FD49',
        'BelfryQueuestransactionalapppush88101AA7',
        'BelfryQueuestransactionaldead942577F3',
        'BelfryQueuestransactionalemail3282D876',
        'BelfryQueuestransactionalminiprogramBB6AAADA',
        'BelfryQueuestransactionalsms55D3EE3F',
        'BelfryQueuestransactionalworkB2679704',
        'BelfrySocketsApiB736F79F',
      ]),
    );
    expect(stack.all('Events::EventBus')[0].Name).toBe('BelfryBus03576401');
  });

  test('a secret is never generated again', () => {
    for (const { GenerateSecretString } of stack.all('SecretsManager::Secret')) {
      expect(GenerateSecretString).toEqual({ PasswordLength: 48, ExcludePunctuation: true });
    }
  });

  test('the tables keep their keys and indexes, and can be restored to any moment', () => {
    const global = [
      'due clock:S dueAt:N KEYS_ONLY',
      'lookup lookupKey:S lookupOrder:S KEYS_ONLY',
      'second secondKey:S secondOrder:S KEYS_ONLY',
    ];
    const schemas = stack.all('DynamoDB::Table').map((table) => {
      const typed = ({ AttributeName: name }) =>
        `${name}:${table.AttributeDefinitions.find((each) => each.AttributeName === name).AttributeType}`;
      const describeIndex = ({ IndexName, KeySchema, Projection }) =>
        [IndexName, ...KeySchema.map(typed), ...(Projection.NonKeyAttributes ?? [Projection.ProjectionType])].join(' ');
      expect(table.PointInTimeRecoverySpecification).toEqual({ PointInTimeRecoveryEnabled: true });
      const indexes = [...table.GlobalSecondaryIndexes, ...(table.LocalSecondaryIndexes ?? [])];
      return [table.KeySchema.map(typed).join(' '), ...indexes.map(describeIndex)];
    });
    expect(schemas).toEqual([
      ['pk:S sk:S', ...global],
      [
        'pk:S sk:S',
        ...global,
        'feed pk:S feed:S view ref category inbox audit expiresAt ttl',
        'slot pk:S slot:S expiresAt ttl',
      ],
    ]);
  });
});

describe("AWS's limits hold with a 40-character stack name in the Region with the longest addresses", () => {
  const name = 'n'.repeat(40);
  const { json, resources, all } = synthesize({ env: { region: 'cn-northwest-1' } }, name);
  const PREFIXES = {
    Ref: { 'AWS::SQS::Queue': 57, 'AWS::SecretsManager::Secret': 62, 'AWS::SNS::Topic': 44 },
    Arn: 64,
  };

  /** Puts text as long as the real value in place of each reference. */
  function deployed(value) {
    if (typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map(deployed);
    if (value['Fn::Join']) return deployed(value['Fn::Join'][1]).join(value['Fn::Join'][0]);
    const [id, attribute] = value['Fn::GetAtt'] ?? [value.Ref];
    if (!id) return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, deployed(inner)]));
    const type = json.Resources[id]?.Type;
    if (!type) return 'amazonaws.com.cn';
    const prefix = attribute === 'QueueName' ? 0 : attribute ? PREFIXES.Arn : (PREFIXES.Ref[type] ?? 0);
    const generated = Math.min(`${name}-${id}-`.length + 13, type === 'AWS::SQS::Queue' ? 80 : 255);
    return 'x'.repeat(generated + prefix);
  }

  test("the stack leaves half of the 500 resources and the 1 MB template to a team's own", () => {
    expect(Math.max(resources.length, stack.resources.length)).toBeLessThan(250);
    expect(JSON.stringify(stack.json, null, 1).length).toBeLessThan(500_000);
  });

  test("each function's environment fits in 4 KB", () => {
    const sizes = all('Lambda::Function').map(
      ({ Environment }) => JSON.stringify(deployed(Environment.Variables)).length,
    );
    expect(Math.max(...sizes)).toBeLessThanOrEqual(4096);
  });

  test("each role's one inline policy fits in 10,240 characters", () => {
    const policies = all('IAM::Policy');
    expect(new Set(policies.map(({ Roles }) => Roles[0].Ref)).size).toBe(policies.length);
    const sizes = policies.map(({ PolicyDocument }) => JSON.stringify(deployed(PolicyDocument)).length);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(10_240);
    expect(all('IAM::ManagedPolicy')).toEqual([]);
  });

  test('the template holds no null, which CloudFormation refuses even in an event pattern', () => {
    expect(JSON.stringify(stack.json)).not.toMatch(/[[,:]null[,\]}]/);
  });
});

describe('a brand-new account', () => {
  test('is asked for no reserved concurrency, and gives marketing at most half of its ten instances', () => {
    expect(stack.all('Lambda::Function').filter((each) => 'ReservedConcurrentExecutions' in each)).toEqual([]);
    const marketing = stack
      .all('Lambda::EventSourceMapping')
      .filter((each) => JSON.stringify(each.EventSourceArn).includes('marketing'));
    expect(marketing.map(({ ScalingConfig }) => ScalingConfig.MaximumConcurrency).sort()).toEqual([2, 3]);
  });

  test('needs no logging role, and no throttle above the smallest Regional quota', () => {
    const stages = stack.all('ApiGatewayV2::Stage');
    const throttle = { ThrottlingRateLimit: 2000, ThrottlingBurstLimit: 1000 };
    expect(stages).toMatchObject([{ DefaultRouteSettings: throttle }, { DefaultRouteSettings: throttle }]);
    expect(stack.all('ApiGatewayV2::Stage', 'Sockets')[0].AccessLogSettings).toBeUndefined();
  });
});

describe('two deployments in one account', () => {
  const NAMES = [
    'AlarmName',
    'DashboardName',
    'LogGroupName',
    'Name',
    'FunctionName',
    'QueueName',
    'TableName',
    'TopicName',
    'BucketName',
    'RoleName',
  ];
  const namesIn = ({ resources }) =>
    resources.flatMap(({ Type, Properties = {} }) =>
      NAMES.filter((key) => typeof Properties[key] === 'string').map((key) => `${Type} ${Properties[key]}`),
    );
  const env = { region: 'us-east-1' };

  test('share no physical name and no metric dimension, in two stacks or in one', () => {
    const together = newStack('us-east-1');
    for (const id of ['Blue', 'Green']) new Belfry(together, id);
    const templates = [synthesize({ env }), synthesize({ env }, 'Staging'), read(together)];
    const names = templates.flatMap(namesIn);
    expect(names).toContain('AWS::CloudWatch::Dashboard Belfry-us-east-1');
    expect(new Set(names).size).toBe(names.length);
    const dimensions = templates.flatMap(({ all }) =>
      all('Lambda::Function').map((fn) => fn.Environment.Variables.DEPLOYMENT),
    );
    expect([...new Set(dimensions)]).toEqual(['Belfry', 'Staging-Belfry', 'Team-Blue', 'Team-Green']);
  });

  test("each takes only its own configuration set's receipts from the default bus", () => {
    const [{ EventPattern }] = stack.all('Events::Rule', 'MailReceipts');
    expect(EventPattern.detail.mail.tags).toEqual({
      'ses:configuration-set': [{ Ref: stack.all('SES::ConfigurationSet')[0].id }],
    });
  });
});

test('in China the template has no SES, SNS SMS, loop setting, mapping tag or address of the global partition', () => {
  const app = newApp();
  Tags.of(app).add('team', 'growth');
  const china = read(new BelfryStack(app, 'Belfry', { env: { region: 'cn-north-1' } }));
  const text = JSON.stringify(china.json);
  expect(text).not.toMatch(/AWS::SES|ses:|NotResource|sms-voice|RecursiveLoop|arn:aws:/);
  expect(text.match(/[\w.-]*amazonaws\.com(?!\.cn)/g).filter((host) => !/^[a-z]+\.amazonaws\.com$/.test(host))).toEqual(
    [],
  );
  expect(china.all('Lambda::Function', 'email')).toMatchObject([{ Tags: [{ Key: 'team' }] }]);
  expect(china.all('Lambda::EventSourceMapping').filter(({ Tags }) => Tags)).toEqual([]);
});

test("no function is subject to Lambda's loop detection", () => {
  expect(new Set(stack.all('Lambda::Function').map(({ RecursiveLoop }) => RecursiveLoop))).toEqual(new Set(['Allow']));
});

test('the two senders of SMS may use End User Messaging, and only through SNS', () => {
  const grants = stack
    .all('IAM::Policy')
    .flatMap(({ PolicyDocument }) => PolicyDocument.Statement)
    .filter(({ Action }) => String(Action).includes('sms-voice'));
  const Condition = { StringEquals: { 'aws:CalledViaLast': 'sns.amazonaws.com' } };
  expect(grants).toMatchObject(Array(2).fill({ Action: 'sms-voice:SendTextMessage', Condition }));
});

test('an idle month costs under $10 with no free tier', () => {
  const dollars = idleBill(stack.all);
  expect(Object.values(dollars).reduce((sum, each) => sum + each)).toBeLessThan(10);
});

test('cdk-nag finds nothing, yet would find a new wildcard on a role that has acknowledged ones', () => {
  function findings(resource?: string) {
    const app = newApp();
    const { belfry } = new BelfryStack(app, 'Belfry');
    const { fn } = belfry.node.findChild('Worker').node.findChild('Handler');
    if (resource) fn.addToRolePolicy(new PolicyStatement({ actions: ['s3:GetObject'], resources: [resource] }));
    app.synth();
    return new AwsSolutionsChecks(app).validateScope(app).violations.map(({ ruleName }) => ruleName);
  }
  expect(findings()).toEqual([]);
  expect(findings('arn:aws:s3:::other/*')).toEqual(['AwsSolutions-IAM5[Resource::arn:aws:s3:::other/*]']);
});
