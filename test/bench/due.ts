import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { watchOrders } from './orders.ts';
import { heat, shown } from './report.ts';
import { order, range, userId, withRig } from './rig.ts';

const USERS = 10_000;
const DAY = 86_400_000;

/** `count` timed notifications fall due at one moment, and go out at the default pace with other work beside them. */
export const due = (count: number) =>
  withRig({ latency: true }, async ({ runtime, tenant, put, measure, withoutLatency, rowsWhere }) => {
    const sendAt = runtime.now() + DAY;
    const [shop, other] = await withoutLatency(async () => {
      const shop = await tenant('shop', USERS);
      const send = (n) => {
        const to = range(100).map((k) => userId((n * 100 + k) % USERS));
        return shop.api.ok('POST', '/v1/notifications', { scene: 'order', ...order(to), sendAt: new Date(sendAt) });
      };
      await pMap(range(count / 100), send, { concurrency: 2 });
      return [shop, await tenant('other', 1, { accounts: true })];
    });
    // Sockets and tokens would not outlast the whole wait.
    await runtime.advance((sendAt - runtime.now()) / 1000 - 600);
    const orders = await watchOrders(put, shop);
    const isWaiting = () => rowsWhere(`space = 'due' AND item ->> '$.dueAt.N' = '${sendAt}' LIMIT 1`) > 0;

    const late = { retry: [], timed: [] };
    // At a tenth of the pace, what is left counts as not released.
    const givenUp = sendAt + (count / 3000) * 60_000;
    async function repeat(work) {
      while (isWaiting() && runtime.now() < givenUp) await work();
    }
    const sweeps = setInterval(() => runtime.advance(0), 60_000);
    orders.restart();
    const used = await measure(() =>
      Promise.all([
        runtime.advance((sendAt - runtime.now()) / 1000),
        repeat(orders.send),
        repeat(async () => late.retry.push(await lateRetry(runtime, other))),
        repeat(async () => late.timed.push(await lateTimed(runtime, other))),
      ]),
    ).finally(() => clearInterval(sweeps));

    const released = `space = '' AND item ->> '$.sendAt.N' = '${sendAt}' AND item -> '$.inbox' IS NOT NULL`;
    const lastAt = rowsWhere(released, `max(CAST(item ->> '$.inbox.M.at.N' AS INTEGER))`);
    const { requests, writeUnits } = used.usage.dynamodb;
    const size = count.toLocaleString('en');
    const worst = (measure, list) => ({ measure, value: Math.max(...list), unit: 'ms', note: `of ${list.length}` });
    return [
      { measure: `Of ${size} rows due at once, those not released`, value: count - rowsWhere(released), target: 0 },
      {
        measure: 'Minutes until the last of them',
        value: (lastAt - sendAt) / 60_000,
        note: `${shown(used.cpuMs / count, 'ms')} of CPU, ${shown(requests / count)} requests and ${shown(writeUnits / count)} write units each, ${shown((used.dollars / count) * 1e6, '$')} a million, with the work beside them; ${heat(used, count)}`,
      },
      orders.line('meanwhile'),
      worst("The latest that another tenant's order was retried meanwhile", late.retry),
      worst("The latest that another tenant's timed notification came meanwhile", late.timed),
    ];
  });

async function until(shop, id, holds) {
  for (const _ of range(1200)) {
    const status = await shop.api.ok('GET', `/v1/notifications/${id}`);
    if (holds(status)) return status;
    await sleep(500);
  }
  throw new Error(`After ten minutes it is still not true that ${holds}`);
}

const send = async (shop, message) =>
  (await shop.api.ok('POST', '/v1/notifications', { ...order(userId(0)), ...message })).notifications[0].id;

/** An email fails three times, so its next attempt is far enough ahead to depend on the sweeper. */
async function lateRetry(runtime, shop) {
  runtime.standIns.script({ channel: 'email' }, 'unavailable', 'unavailable', 'unavailable');
  const id = await send(shop, { scene: 'mail' });
  const email = ({ deliveries }) => deliveries.find(({ channel }) => channel === 'email');
  const planned = email(await until(shop, id, (status) => email(status).attempts.length === 3)).nextAttemptAt;
  const { attempts } = email(await until(shop, id, (status) => email(status).status === 'sent'));
  return Date.parse(attempts.at(-1).at) - Date.parse(planned);
}

/** It is on the same clock as the backlog, and behind all of it. */
async function lateTimed(runtime, shop) {
  const sendAt = runtime.now() + 90_000;
  const id = await send(shop, { scene: 'order', sendAt: new Date(sendAt) });
  await until(shop, id, ({ status }) => status === 'sent');
  return runtime.now() - sendAt;
}
