import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { heat, shown } from './report.ts';
import { order, percentile, range, timed, userId, withRig } from './rig.ts';

const SIZES = [10_000, 100_000];
const KILLS = 20;
const ENDED = ['success', 'partial_success', 'failed'];

async function runTask(shop, size, more = {}, meanwhile = () => sleep(250)) {
  const { bizId, data } = order();
  const { id } = await shop.api.ok('POST', '/v1/tasks', {
    scene: 'promo',
    audience: { all: true },
    bizId,
    data,
    ...more,
  });
  for (let task = {}, looked = 0; ; await meanwhile()) {
    if (performance.now() - looked < 500) continue;
    looked = performance.now();
    task = await shop.api.ok('GET', `/v1/tasks/${id}`);
    if (!ENDED.includes(task.status)) continue;
    if (task.succeeded !== size || task.total !== size) throw new Error(`The task ended as ${JSON.stringify(task)}`);
    return bizId;
  }
}

/** Tasks at their default pace, with an order from the bus to a socket five times a second beside them. */
export const tasks = () =>
  withRig({ ticking: true, latency: true }, async ({ runtime, tenant, put, measure, withoutLatency }) => {
    const [small, large] = await withoutLatency(async () => [
      await tenant('small', SIZES[0]),
      await tenant('large', SIZES[1]),
    ]);
    const socket = await large.socket(userId(0));
    let alerts = [];
    async function sendOrder() {
      const arrived = (async () => {
        // The campaign rings this socket too, once. Only an order is urgent.
        while (JSON.parse((await once(socket, 'message'))[0]).alert !== 'persistent');
      })();
      alerts.push(
        await timed(() => put([[large.id, 'order', { ...order(userId(0)), priority: 'urgent' }]]).then(() => arrived)),
      );
      await sleep(200);
    }
    for (const _ of range(120)) await sendOrder();
    const idle = percentile(alerts.slice(20), 95);

    const first = await measure(() => runTask(small, SIZES[0], {}, sendOrder));
    alerts = [];
    const second = await measure(() => runTask(large, SIZES[1], {}, sendOrder));
    const during = percentile(alerts, 95);
    const heap = (run) => Object.entries(run.heap).find(([name]) => /Worker/.test(name))[1] / 2 ** 20;
    const announced = await measure(() =>
      large.api.ok('POST', '/v1/announcements', { title: 'News', body: 'x', audience: { all: true } }),
    );

    // At the default pace the first ten seconds' worth goes at once, so the time mostly shows the pace.
    const unpaced = (shop, size) => withoutLatency(() => measure(() => runTask(shop, size, { perMinute: 600_000 })));
    const [quickSmall, quickLarge] = [await unpaced(small, SIZES[0]), await unpaced(large, SIZES[1])];
    const killed = await withoutLatency(() => killedTask(runtime, large));
    return [
      {
        measure: 'Order to socket, p95, during a 100,000-user task, to idle',
        value: during / idle,
        unit: '×',
        target: 2,
        note: `${shown(during, 'ms')} over ${alerts.length} orders, against ${shown(idle, 'ms')}`,
      },
      {
        measure: 'Time of a task of 100,000, to 10,000, at the default pace',
        value: second.ms / first.ms,
        unit: '×',
        target: 11,
        note: `${shown(second.ms / 1000)} s against ${shown(first.ms / 1000)} s; CPU ${shown(second.cpuMs / first.cpuMs, '×')}`,
      },
      {
        measure: 'The same at the highest pace, with no latency',
        value: quickLarge.ms / quickSmall.ms,
        unit: '×',
        target: 11,
        note: `${shown(quickLarge.ms / 1000)} s against ${shown(quickSmall.ms / 1000)} s`,
      },
      {
        measure: "The worker's peak heap, 100,000 to 10,000",
        value: heap(second) / heap(first),
        unit: '×',
        note: `${shown(heap(second), 'MB')} against ${shown(heap(first), 'MB')}`,
      },
      {
        measure: 'DynamoDB requests per task recipient',
        value: second.usage.dynamodb.requests / SIZES[1],
        target: 1.2,
        note: `with the orders and status calls beside it; ${heat(second, SIZES[1])}`,
      },
      { measure: 'Item writes for an announcement to 100,000', value: announced.usage.dynamodb.itemWrites, target: 3 },
      {
        measure: 'Users without exactly one item after a killed task of 100,000',
        value: killed.wrong,
        target: 0,
        note: `${killed.kills} workers killed mid-write`,
      },
    ];
  });

/** Kills a worker at random writes, moving the clock on so that its lease runs out, then counts each user's rows. */
async function killedTask(runtime, shop) {
  const size = SIZES[1];
  const points = new Set(range(KILLS).map(() => Math.floor(Math.random() * size)));
  let [writes, kills] = [0, 0];
  const stop = runtime.intercept(async (call, proceed) => {
    if (!/Worker/.test(call.function) || call.action !== 'PutItem' || !points.has(writes++)) return proceed();
    const reply = kills++ % 2 ? await proceed() : undefined;
    await call.kill();
    return reply ?? proceed();
  });
  let seen = -1;
  const bizId = await runTask(shop, size, { perMinute: 600_000 }, async () => {
    if (writes === seen) await runtime.advance(75);
    seen = writes;
    await sleep(1000);
  });
  stop();
  const { name } = runtime.stack.all('AWS::DynamoDB::Table').find((table) => /Inbox/.test(table.name));
  const rows = `SELECT count(*) AS n FROM "${name}" WHERE space = '' AND item ->> '$.bizId.S' = ? AND item -> '$.inbox' IS NOT NULL GROUP BY item ->> '$.pk.S'`;
  const { right } = runtime.database.sql.prepare(`SELECT count(*) AS "right" FROM (${rows}) WHERE n = 1`).get(bizId);
  return { wrong: size - right, kills };
}
