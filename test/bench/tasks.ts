import { setTimeout as sleep } from 'node:timers/promises';
import { watchOrders } from './orders.ts';
import { heat, shown } from './report.ts';
import { order, range, withRig } from './rig.ts';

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

/** Tasks at their default pace, with an order from the bus to a socket about four times a second beside them. */
export const tasks = () =>
  withRig({ ticking: true, latency: true }, async ({ runtime, tenant, put, measure, withoutLatency, rowsWhere }) => {
    const [small, large] = await withoutLatency(async () => [
      await tenant('small', SIZES[0]),
      await tenant('large', SIZES[1]),
    ]);
    const orders = await watchOrders(put, large);
    const first = await measure(() => runTask(small, SIZES[0], {}, orders.send));
    orders.restart();
    const second = await measure(() => runTask(large, SIZES[1], {}, orders.send));
    const heap = (run) => Object.entries(run.heap).find(([name]) => /Worker/.test(name))[1] / 2 ** 20;

    // At the default pace the time mostly shows the pace. This shows the work.
    const unpaced = (shop, size) => withoutLatency(() => measure(() => runTask(shop, size, { perMinute: 600_000 })));
    const [quickSmall, quickLarge] = [await unpaced(small, SIZES[0]), await unpaced(large, SIZES[1])];
    const killed = await withoutLatency(() => killedTask(runtime, large, rowsWhere));
    return [
      { ...orders.line('during a 100,000-user task'), target: 2 },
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
        measure: "The worker's largest heap after an invocation, 100,000 to 10,000",
        value: heap(second) / heap(first),
        unit: '×',
        // Flat, give or take when the collector last ran.
        target: 1.25,
        note: `${shown(heap(second), 'MB')} against ${shown(heap(first), 'MB')}`,
      },
      {
        measure: 'DynamoDB requests per task recipient',
        value: second.usage.dynamodb.requests / SIZES[1],
        target: 1.2,
        note: `with the orders and status calls beside it; ${heat(second, SIZES[1])}`,
      },
      {
        measure: 'Users without exactly one item after a killed task of 100,000',
        value: killed.wrong,
        target: 0,
        note: `${killed.kills} workers killed mid-write`,
      },
    ];
  });

/** Kills a worker at random writes, moving the clock on so that its lease runs out, then counts each user's rows. */
async function killedTask(runtime, shop, rowsWhere) {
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
  const ofTask = `space = '' AND item ->> '$.bizId.S' = '${bizId}' AND item -> '$.inbox' IS NOT NULL`;
  const right = rowsWhere(`${ofTask} GROUP BY item ->> '$.pk.S' HAVING count(*) = 1`);
  return { wrong: size - right, kills };
}
