import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { METRIC_NAMESPACE } from '../../lambdas/contract/metrics.ts';
import { synthesize } from './synthesize.ts';

const stack = synthesize();
const alarms = stack.all('CloudWatch::Alarm');
const metricsOf = (alarm) => alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? [alarm];

test('each alarm links to the runbook entry of its name, and each entry has an alarm', () => {
  const section = readFileSync('docs/runbook.md', 'utf8')
    .split(/^## /m)
    .find((each) => each.startsWith('Alarms'));
  const entries = [...section.matchAll(/^### (.+)$/gm)].map(([, title]) => title);
  const titles = alarms.map(({ AlarmName, AlarmDescription }) => {
    const title = AlarmName.replace(/^Belfry: | \(\w+\)$/g, '');
    expect(AlarmDescription.split(' ').at(-1)).toBe(`docs/runbook.md#${title.toLowerCase().replaceAll(' ', '-')}`);
    return title;
  });
  expect([...new Set(titles)].sort()).toEqual(entries.sort());
});

test("every alarm goes to the topic, whose policy lets the account's alarms publish", () => {
  const topic = { Ref: stack.all('SNS::Topic')[0].id };
  for (const { AlarmActions } of alarms) expect(AlarmActions).toEqual([topic]);
  expect(stack.all('SNS::TopicPolicy')[0].PolicyDocument.Statement).toContainEqual(
    expect.objectContaining({ Effect: 'Allow', Principal: { Service: 'cloudwatch.amazonaws.com' }, Resource: topic }),
  );
});

test('every queue, rule and stream has somewhere for what fails, and an alarm watches it', () => {
  const watched = alarms
    .flatMap(metricsOf)
    .filter(({ MetricName }) => MetricName === 'ApproximateNumberOfMessagesVisible')
    .map(({ Dimensions }) => Dimensions[0].Value['Fn::GetAtt'][0]);
  const destinations = [
    ...stack
      .all('SQS::Queue')
      .filter(({ id }) => !watched.includes(id))
      .map((queue) => queue.RedrivePolicy.deadLetterTargetArn),
    ...stack.all('Events::Rule').flatMap(({ Targets }) => Targets.map((target) => target.DeadLetterConfig.Arn)),
    ...stack
      .all('Lambda::EventSourceMapping', 'Relay')
      .map((mapping) => mapping.DestinationConfig.OnFailure.Destination),
  ];
  expect([...new Set(destinations.map((arn) => arn['Fn::GetAtt'][0]))].sort()).toEqual(watched.sort());
});

test("alarms on Belfry's own metrics use the dimension that the functions log", () => {
  const own = alarms.flatMap(metricsOf).filter(({ Namespace }) => Namespace === METRIC_NAMESPACE);
  const [{ Environment }] = stack.all('Lambda::Function');
  expect(own.map(({ MetricName }) => MetricName).sort()).toEqual([
    'FinalFailures',
    'ProviderDown',
    'RefusedEvents',
    'SystemSendWait',
  ]);
  for (const { Dimensions } of own)
    expect(Dimensions).toEqual([{ Name: 'Deployment', Value: Environment.Variables.DEPLOYMENT }]);
});

test("only the sweeper's alarm takes silence for a fault", () => {
  expect(alarms.filter(({ TreatMissingData }) => TreatMissingData !== 'notBreaching')).toMatchObject([
    { AlarmName: 'Belfry: Sweeper silent', TreatMissingData: 'breaching', ComparisonOperator: 'LessThanThreshold' },
  ]);
});

test('the dashboard shows every alarm, within the 50 metrics that a free dashboard may have', () => {
  const [, parts] = stack.all('CloudWatch::Dashboard')[0].DashboardBody['Fn::Join'];
  const { widgets } = JSON.parse(parts.map((part) => (typeof part === 'string' ? part : 'x')).join(''));
  expect(widgets[0].properties.alarms).toHaveLength(alarms.length);
  const metrics = widgets.flatMap(({ properties }) => properties.metrics ?? []).filter(([first]) => !first.expression);
  expect(metrics.length).toBeLessThanOrEqual(50);
  expect(metrics).toContainEqual([
    METRIC_NAMESPACE,
    'Failed',
    'Channel',
    'sms',
    'Deployment',
    'Belfry',
    expect.anything(),
  ]);
});
