import { setTimeout as sleep } from 'node:timers/promises';
import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import pMap from 'p-map';
import { WebSocket } from 'ws';
import { apiClient, sdkOptions } from '../../local/client.ts';
import { createTenant, furnish } from '../../local/demo.ts';
import { PRICES } from '../../local/meter.ts';
import { startRuntime } from '../../local/runtime.ts';

/** What each call is taken to cost on AWS, in milliseconds. */
export const LATENCY = {
  dynamodb: 6,
  sqs: 12,
  'execute-api': 20,
  s3: 30,
  ses: 100,
  sns: 100,
  provider: 100,
  other: 20,
};
/** Lambda gives a function a whole core at this much memory, and less in proportion. */
const FULL_CORE_MB = 1769;

const TEXT = 'Order {{ orderNo }} has been paid in full, and we will write again as soon as it has been shipped.';
const in_app = { title: 'Order paid', body: TEXT };

/** With a ten-character order number, the message is 100 characters. */
export const SCENES = {
  order: { lane: 'transactional', category: 'orders', templates: { in_app } },
  mail: {
    lane: 'transactional',
    category: 'orders',
    channels: ['in_app', 'email'],
    templates: { in_app, email: { subject: 'Order paid', text: TEXT } },
  },
  promo: { lane: 'marketing', category: 'promotions', templates: { in_app } },
};

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
export const percentile = (values: number[], rank: number) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor((values.length * rank) / 100))];
export const userId = (index: number) => `user-${index}`;

let orders = 0;
export function order(to) {
  const orderNo = `A${String(++orders).padStart(9, '0')}`;
  return { to, bizId: orderNo, data: { orderNo } };
}

export async function timed(work): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

function minus(after, before) {
  if (typeof after === 'number') return after - (before ?? 0);
  return Object.fromEntries(Object.entries(after).map(([name, value]) => [name, minus(value, before?.[name])]));
}

/** Runs `work` with a runtime of its own. With `latency`, each of the functions' calls waits as long as `LATENCY` says. */
export async function withRig(options, work) {
  let { latency, ...runtimeOptions } = options;
  // How long each instance has waited in this invocation, counting calls that overlap once.
  const waited = new Map();
  let window = { gbSeconds: 0, heap: {} };

  const runtime = await startRuntime({
    ticking: false,
    ...runtimeOptions,
    onInvocation({ instance, function: name, memoryMb, cpuMs, heapBytes }) {
      const milliseconds = Math.ceil((waited.get(instance) ?? 0) + cpuMs * Math.max(1, FULL_CORE_MB / memoryMb));
      waited.delete(instance);
      window.gbSeconds += (milliseconds / 1000) * (memoryMb / 1024);
      window.heap[name] = Math.max(window.heap[name] ?? 0, heapBytes);
    },
  });
  if (latency) {
    runtime.intercept(async ({ instance, service }, proceed) => {
      if (!latency) return proceed();
      const cost = LATENCY[service] ?? LATENCY.other;
      const end = (waited.get(instance) ?? 0) + cost;
      await sleep(cost);
      const reply = await proceed();
      waited.set(instance, Math.max(end, waited.get(instance) ?? 0));
      return reply;
    });
  }
  const bus = new EventBridgeClient(sdkOptions(runtime));
  const sockets = [];
  const idle = () => runtime.idle(3_600_000);

  async function tenant(id: string, users: number, { scenes = SCENES, accounts = false } = {}) {
    const created = await createTenant(runtime, { id });
    const api = apiClient(runtime, created.apiKey);
    await furnish(runtime, created, { scenes, accounts: false });
    // A rate that never makes a send wait, as a steady load within the provider's quota.
    for (const name of accounts ? ['ses', 'sns'] : [])
      await operator().ok('PUT', `/v1/quotas/${name}`, { perMinute: 600_000 });
    for (const [channel, [first]] of Object.entries(accounts ? runtime.standIns.demoAccounts(id) : {})) {
      await api.ok('PUT', `/v1/channels/${channel}/accounts`, { accounts: [{ ...first, perMinute: 600_000 }] });
    }
    const person = (index) => ({ id: userId(index), email: `${userId(index)}@example.com` });
    const save = (page) =>
      api.ok('POST', '/v1/users', {
        users: range(Math.min(1000, users - page * 1000)).map((n) => person(page * 1000 + n)),
      });
    await pMap(range(Math.ceil(users / 1000)), save, { concurrency: 2 });

    const tokenOf = async (user) => (await api.ok('POST', '/v1/tokens', { user, ttlSeconds: 86_400 })).token;
    return {
      id,
      api,
      apiKey: created.apiKey,
      asUser: async (user) => apiClient(runtime, await tokenOf(user)),
      async socket(user) {
        const socket = new WebSocket(`${runtime.wsUrl}?token=${await tokenOf(user)}`);
        sockets.push(socket);
        await new Promise((resolve, reject) => socket.on('open', resolve).on('error', reject));
        return socket;
      },
    };
  }

  /** Puts `[tenant, scene, message]` triples on the bus, ten to a call. */
  async function put(events) {
    const entries = events.map(([Source, DetailType, message]) => ({
      EventBusName: runtime.busName,
      Source,
      DetailType,
      Detail: JSON.stringify({ tenant: Source, ...message }),
    }));
    const send = (page) => bus.send(new PutEventsCommand({ Entries: entries.slice(page * 10, page * 10 + 10) }));
    await pMap(range(Math.ceil(entries.length / 10)), send, { concurrency: 10 });
  }

  /** What `work`, and all that follows from it, used. `dollars` has Lambda's duration as modelled above. */
  async function measure(work) {
    await idle();
    window = { gbSeconds: 0, heap: {} };
    runtime.resetHotKeys();
    const [before, cpu] = [runtime.usage(), process.cpuUsage()];
    const ms = await timed(async () => {
      await work();
      await idle();
    });
    const { user, system } = process.cpuUsage(cpu);
    const { hottest, ...totals } = runtime.usage();
    const usage = minus(totals, before);
    if (usage.lambda.errors) throw new Error(`${usage.lambda.errors} invocations failed`);
    const lambda = usage.lambda.requests * PRICES.lambda.requests + window.gbSeconds * PRICES.lambda.gbSeconds;
    // An open socket is billed by the minute whether or not anything is sent, so its minutes are left out.
    const webSocket = usage.webSocket.messages * PRICES.webSocket.messages;
    const byService = { ...usage.dollarsByService, lambda, webSocket };
    return {
      ms,
      cpuMs: (user + system) / 1000,
      usage,
      byService,
      dollars: Object.values(byService).reduce((sum, cost) => sum + cost, 0),
      heap: window.heap,
      hottest,
    };
  }

  /** For setting up, which need not wait. */
  async function withoutLatency(setUp) {
    latency = false;
    return setUp().finally(() => {
      latency = options.latency;
    });
  }

  /** Counts, or otherwise sums up, the inbox table's rows where they are stored, which is free of the meter. */
  function rowsWhere(condition: string, sum = 'count(*)') {
    const { name } = runtime.stack.all('AWS::DynamoDB::Table').find((table) => /Inbox/.test(table.name));
    return runtime.database.sql.prepare(`SELECT ${sum} AS n FROM (SELECT * FROM "${name}" WHERE ${condition})`).get().n;
  }

  const operator = (id?) => apiClient(runtime, runtime.operatorKey, id ? { 'belfry-tenant': id } : {});

  try {
    return await work({ runtime, tenant, put, measure, idle, withoutLatency, operator, rowsWhere });
  } finally {
    for (const socket of sockets) socket.terminate();
    bus.destroy();
    await runtime.close();
  }
}
