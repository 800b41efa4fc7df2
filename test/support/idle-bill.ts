import { PARTITIONS, shardsOf } from '../../lambdas/scheduler/due.ts';

const MINUTES = 730 * 60;

/** A month's dollars for a stack that nobody uses, with no free tier. `all` gives the properties of a resource type. */
export function idleBill(all: (type: string) => object[]): Record<string, number> {
  const alarmMetrics = all('CloudWatch::Alarm').flatMap(
    (alarm) => alarm.Metrics?.filter((each) => each.MetricStat) ?? [alarm],
  );
  const polledQueues = all('Lambda::EventSourceMapping').filter(({ ScalingConfig }) => ScalingConfig).length;
  const queriesPerSweep = PARTITIONS.flatMap((clock) => Object.values(shardsOf(clock)).flat()).length;
  return {
    // Five pollers for each queue, each waiting 20 seconds for an answer.
    polling: (polledQueues * 5 * 3 * MINUTES * 0.4) / 1e6,
    dashboard: 3 * all('CloudWatch::Dashboard').length,
    alarms: 0.1 * alarmMetrics.length,
    secrets: 0.4 * all('SecretsManager::Secret').length,
    // Empty queries at half a read unit, half a second at 512 MB, the invocation, its schedule and its log.
    sweeper: MINUTES * ((queriesPerSweep * 0.5 * 0.125) / 1e6 + 0.25 * 0.0000133334 + 1.2 / 1e6 + (320 * 0.5) / 1e9),
  };
}
