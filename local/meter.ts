/** US dollars for each unit, in us-east-1, on demand, in the first tier and with no free tier. */
export const PRICES = {
  dynamodb: { writeUnits: 0.625e-6, readUnits: 0.125e-6 },
  sqs: { billedRequests: 0.4e-6, fairRequests: 0.1e-6 },
  eventbridge: { billedEvents: 1e-6 },
  scheduler: { invocations: 1e-6 },
  lambda: { requests: 0.2e-6, gbSeconds: 0.0000133334 },
  httpApi: { billedRequests: 1e-6 },
  webSocket: { messages: 1e-6, minutes: 0.25e-6 },
  secrets: { requests: 5e-6 },
  logs: { bytes: 0.5 / 2 ** 30 },
  s3: { writes: 5e-6, reads: 0.4e-6 },
  sns: { publishes: 0.5e-6 },
};

export type Meter = ReturnType<typeof createMeter>;
export type Usage = ReturnType<typeof readMeter>;

/** Counters that each service adds to. */
export function createMeter() {
  const byName = (): Record<string, number> => ({});
  return {
    dynamodb: {
      requests: 0,
      writeUnits: 0,
      /** The part of `writeUnits` that indexes took. */
      indexWriteUnits: 0,
      readUnits: 0,
      itemWrites: 0,
      itemsCreated: 0,
      failedConditions: 0,
      byOperation: byName(),
    },
    sqs: { requests: 0, billedRequests: 0, fairRequests: 0, messages: 0, byOperation: byName() },
    eventbridge: { events: 0, billedEvents: 0 },
    scheduler: { invocations: 0 },
    lambda: { requests: 0, coldStarts: 0, errors: 0, gbSeconds: 0, byFunction: byName() },
    httpApi: { requests: 0, billedRequests: 0 },
    webSocket: { messages: 0, minutes: 0 },
    secrets: { requests: 0 },
    logs: { bytes: 0 },
    s3: { writes: 0, reads: 0 },
    sns: { publishes: 0 },
  };
}

/** Sets every counter back in place, since services hold on to their own. */
export function clearMeter(meter: Meter): void {
  for (const [service, zeros] of Object.entries(createMeter())) Object.assign(meter[service as keyof Meter], zeros);
}

export function tally(counts: Record<string, number>, name: string): void {
  counts[name] = (counts[name] ?? 0) + 1;
}

/** How many billing units of `kilobytes` a payload takes. Even an empty one takes one. */
export const chunks = (bytes: number, kilobytes: number) => Math.max(1, Math.ceil(bytes / (kilobytes * 1024)));

/** The totals so far, with an estimate of what AWS would charge for them. Providers' fees are left out. */
export function readMeter(meter: Meter) {
  const costs = Object.entries(PRICES).map(([service, prices]) => {
    const used = meter[service as keyof Meter] as Record<string, number>;
    return [
      service,
      Object.entries(prices).reduce((sum, [unit, price]) => sum + (used[unit] ?? 0) * price, 0),
    ] as const;
  });
  return {
    ...structuredClone(meter),
    dollars: costs.reduce((sum, [, cost]) => sum + cost, 0),
    dollarsByService: Object.fromEntries(costs),
  };
}
