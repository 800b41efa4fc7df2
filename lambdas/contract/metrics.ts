export const METRIC_NAMESPACE = 'Belfry';

/** Every function has this variable. Its value is a dimension, which keeps two deployments' metrics apart. */
export const DEPLOYMENT_VARIABLE = 'DEPLOYMENT';

/** Each is billed per value of its dimensions, so none is by tenant, scene or user. */
export const METRICS = {
  FinalFailures: 'Count',
  RefusedEvents: 'Count',
  ProviderDown: 'Count',
  /** How long a system-lane send sat in its queue, when that was over a minute. */
  SystemSendWait: 'Seconds',
  /** These three are also by `Channel`. */
  Sent: 'Count',
  Delivered: 'Count',
  Failed: 'Count',
} as const;
export type MetricName = keyof typeof METRICS;
