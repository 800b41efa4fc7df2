import pMap from 'p-map';
import { heat, shown } from './report.ts';
import { order, percentile, range, SCENES, timed, userId, withRig } from './rig.ts';

const USERS = 5000;
const TENANTS = 1000;
const EVENTS = 2000;

const outside = (channel, template) => ({
  lane: 'transactional',
  userLimit: false,
  channels: [channel],
  templates: { [channel]: template },
});
/** Each channel's template, with its text `times` as long as usual. WeChat's fields have a fixed length. */
const senders = (times: number) => ({
  email: outside('email', { subject: '{{ orderNo }}', html: '<p>订单 {{ orderNo }} 已发货</p>'.repeat(50 * times) }),
  sms: outside('sms', { body: '订单{{ orderNo }}已发货'.repeat(2 * times) }),
  app_push: outside('app_push', { body: '订单{{ orderNo }}已发货'.repeat(2 * times) }),
  mini_program: outside('mini_program', { templateId: 'T', variables: { character_string1: '{{ orderNo }}' } }),
});
const scenes = {
  ...SCENES,
  echo: { lane: 'transactional', templates: { in_app: { title: 'Note', body: '{{ text }}' } } },
};

async function median(work, rounds = 7) {
  const times = [];
  for (const _ of range(rounds)) times.push(await timed(work));
  return percentile(times, 50);
}

/** Each job at its usual size and at ten times that, and the loads that the standard workload leaves out. */
export const wide = () =>
  withRig({ maxInstances: 8 }, async ({ runtime, tenant, put, measure, idle, operator, rowsWhere }) => {
    const shop = await tenant('shop', USERS, { scenes, accounts: true });
    const { ok } = shop.api;
    const lines = [];
    async function grow(name, size, timeAt) {
      const [small, large] = [await timeAt(size), await timeAt(10 * size)];
      lines.push({
        measure: `${name}: ${(10 * size).toLocaleString('en')} to ${size.toLocaleString('en')}`,
        value: large / small,
        unit: '×',
        note: `${shown(large, 'ms')} against ${shown(small, 'ms')}`,
      });
    }
    const people = (count) => range(count).map(userId);
    const send = (message) => ok('POST', '/v1/notifications', { scene: 'order', ...message });

    await grow('Recipients of a send', 10, (count) => median(() => send(order(people(count)))));
    await grow('Chinese characters in a body', 1000, (count) =>
      median(() => send({ scene: 'echo', to: userId(0), data: { text: '通知'.repeat(count / 2) } })),
    );
    await grow('Users saved', 100, (count) =>
      median(
        () => ok('POST', '/v1/users', { users: people(count).map((id) => ({ id, attributes: { n: Math.random() } })) }),
        3,
      ),
    );
    await grow('Rows of a list', 2000, (count) => {
      const csv = `user_id,email,城市\r\n${range(count)
        .map((n) => `${userId(n)},u${n}@example.com,杭州\r\n`)
        .join('')}`;
      return median(() => ok('POST', '/v1/lists', csv, { 'content-type': 'text/csv' }), 3);
    });
    await grow("Recipients in a notice's export", 400, async (count) => {
      const { id } = await ok('POST', '/v1/notices', { title: 'Terms', body: 'x', audience: { users: people(count) } });
      for (const _ of range(60)) {
        await idle();
        if ((await ok('GET', `/v1/notices/${id}`)).totals.delivered === count) break;
        await runtime.advance(5);
      }
      return median(() => ok('GET', `/v1/notices/${id}/export`), 3);
    });

    const inInboxes = () => rowsWhere(`space = 'slot'`);
    async function load(name, eventAt, count = EVENTS, arrived = inInboxes) {
      const run = async () => {
        for (const wave of range(count / 250)) await put(range(250).map((n) => eventAt(wave * 250 + n))).then(idle);
      };
      await run();
      const before = arrived();
      const used = await measure(run);
      if (arrived() - before !== count) throw new Error(`${name}: ${arrived() - before} of ${count} arrived`);
      lines.push({
        measure: `CPU each: ${name}`,
        value: used.cpuMs / count,
        unit: 'ms',
        note: `${shown(used.usage.dynamodb.requests / count)} requests; ${heat(used, count)}`,
      });
    }
    await load('orders to many users', (n) => [shop.id, 'order', order(userId(n))]);
    await load('marketing events to many users', (n) => [shop.id, 'promo', { ...order(userId(n)), lane: 'marketing' }]);
    await load('one merchant takes every order', () => [shop.id, 'order', order(userId(0))]);
    const reachable = (n) => ({
      id: userId(n),
      phone: `+1202555${String(n).padStart(4, '0')}`,
      wechatOpenId: `o${n}`,
      pushTokens: [`t${n}`],
    });
    await ok('POST', '/v1/users', { users: range(500).map(reachable) });
    for (const times of [1, 10]) {
      for (const [channel, scene] of Object.entries(senders(times))) {
        if (times > 1 && channel === 'mini_program') continue;
        await ok('PUT', `/v1/scenes/${channel}`, scene);
        const name = `${channel} alone${times > 1 ? ', ten times as long' : ''}`;
        await load(
          name,
          (n) => [shop.id, channel, order(userId(n))],
          500,
          () => runtime.standIns.sent.length,
        );
      }
    }

    await operator('*').ok('PUT', '/v1/scenes/order', SCENES.order);
    await pMap(range(TENANTS), (n) => tenant(`t${n}`, 1, { scenes: {} }), { concurrency: 8 });
    await load('a thousand tenants', (n) => [`t${n % TENANTS}`, 'order', order(userId(0))]);
    return lines;
  });
