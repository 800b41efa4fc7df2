import { DEPLOYMENT_VARIABLE, METRIC_NAMESPACE, METRICS, type MetricName } from '../contract/metrics.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import { logLine } from './log.ts';

const pending = new Map<OutsideChannel | undefined, Partial<Record<MetricName, number>>>();

/** Within one invocation, counts add up and the longest time is kept. */
export function measure(name: MetricName, value = 1, channel?: OutsideChannel): void {
  const values = pending.get(channel) ?? {};
  const before = values[name] ?? 0;
  values[name] = METRICS[name] === 'Count' ? before + value : Math.max(before, value);
  pending.set(channel, values);
}

/** Logs what was measured in CloudWatch's embedded metric format, which takes no call to AWS. */
export function flushMetrics(): void {
  for (const [Channel, values] of pending) {
    const dimensions = { Deployment: process.env[DEPLOYMENT_VARIABLE], ...(Channel && { Channel }) };
    const Metrics = (Object.keys(values) as MetricName[]).map((Name) => ({ Name, Unit: METRICS[Name] }));
    const CloudWatchMetrics = [{ Namespace: METRIC_NAMESPACE, Dimensions: [Object.keys(dimensions)], Metrics }];
    logLine({ _aws: { Timestamp: Date.now(), CloudWatchMetrics }, ...dimensions, ...values });
  }
  pending.clear();
}
