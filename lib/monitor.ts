import { Duration, Stack } from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { type ITopic, Topic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { METRIC_NAMESPACE, type MetricName } from '../lambdas/contract/metrics.ts';
import type { Lane, OutsideChannel } from '../lambdas/contract/vocabulary.ts';
import { deploymentOf } from './deployment.ts';
import type { ResolvedProps } from './props.ts';

export interface Watch {
  /** The heading of its entry in the runbook. */
  title: string;
  lane?: Lane;
  meaning: string;
  metric: cloudwatch.IMetric;
  /** It fires at or above this. */
  threshold: number;
  /** How many of the metric's periods in a row. */
  periods?: number;
  /** It fires below the threshold instead, and when there is no data. */
  heartbeat?: true;
}

const COLUMNS = 3;

/** The alarm topic and the dashboard. Each construct adds the alarms and graphs of its own resources. */
export class Monitor extends Construct {
  readonly topic: ITopic;
  private readonly runbookUrl: string;
  private readonly alarms: cloudwatch.Alarm[] = [];
  private readonly graphs: cloudwatch.IWidget[] = [];

  constructor(scope: Construct, id: string, { alarmTopic, runbookUrl }: ResolvedProps) {
    super(scope, id);
    this.topic = alarmTopic ?? this.ownTopic();
    this.runbookUrl = runbookUrl;
  }

  /** One of the metrics that the functions log. */
  metric(metricName: MetricName, statistic = 'Sum', Channel?: OutsideChannel): cloudwatch.Metric {
    const dimensionsMap = { Deployment: deploymentOf(this), ...(Channel && { Channel }) };
    return new cloudwatch.Metric({ namespace: METRIC_NAMESPACE, metricName, statistic, dimensionsMap, label: Channel });
  }

  alarm(scope: Construct, { title, lane, meaning, metric, threshold, periods = 1, heartbeat }: Watch): void {
    const { ComparisonOperator: Is, TreatMissingData: Missing } = cloudwatch;
    const name = lane ? `${title} (${lane})` : title;
    const alarm = new cloudwatch.Alarm(scope, name, {
      alarmName: `${deploymentOf(this)}: ${name}`,
      alarmDescription: `${meaning} Runbook: ${this.runbookUrl}#${title.toLowerCase().replaceAll(' ', '-')}`,
      metric,
      threshold,
      evaluationPeriods: periods,
      comparisonOperator: heartbeat ? Is.LESS_THAN_THRESHOLD : Is.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
      treatMissingData: heartbeat ? Missing.BREACHING : Missing.NOT_BREACHING,
    });
    alarm.addAlarmAction(new SnsAction(this.topic));
    this.alarms.push(alarm);
  }

  graph(title: string, left: cloudwatch.IMetric[], right?: cloudwatch.IMetric[]): void {
    if (left.length) this.graphs.push(new cloudwatch.GraphWidget({ title, left, right, width: 24 / COLUMNS }));
  }

  /** Draws all that has been added, with the latest errors in these log groups. */
  addDashboard(logGroupNames: string[]): cloudwatch.Dashboard {
    const errors = new cloudwatch.LogQueryWidget({
      title: 'Latest errors',
      width: 24,
      logGroupNames,
      queryLines: [
        'fields @timestamp, event, error, id, route, @log',
        'filter ispresent(error)',
        'sort @timestamp desc',
        'limit 50',
      ],
    });
    return new cloudwatch.Dashboard(this, 'Dashboard', {
      // An account's dashboards share one list across Regions.
      dashboardName: `${deploymentOf(this)}-${Stack.of(this).region}`,
      defaultInterval: Duration.hours(6),
      widgets: [
        [new cloudwatch.AlarmStatusWidget({ alarms: this.alarms, width: 24, height: 4 })],
        this.graphs,
        [errors],
      ],
    });
  }

  private ownTopic(): Topic {
    const topic = new Topic(this, 'Alerts', { enforceSSL: true });
    // Requiring TLS replaces the topic's default policy, which is what lets alarms publish.
    topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
        actions: ['sns:Publish'],
        resources: [topic.topicArn],
        conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } },
      }),
    );
    return topic;
  }
}
