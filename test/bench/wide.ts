import pMap from 'p-map';
import { allRoutes } from '../../lambdas/http/routes.ts';
import { pages } from './pages.ts';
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
const SENDERS = {
  email: outside('email', { subject: '{{ orderNo }}', html: '<p>{{ orderNo }}</p>'.repeat(50) }),
  sms: outside('sms', { body: '{{ orderNo }}' }),
  app_push: outside('app_push', { body: '{{ orderNo }}' }),
  mini_program: outside('mini_program', { templateId: 'T', variables: { character_string1: '{{ orderNo }}' } }),
};
const scenes = {
  ...SCENES,
  ...SENDERS,
  echo: { lane: 'transactional', templates: { in_app: { title: 'Note', body: '{{ text }}' } } },
};

async function median(work, rounds = 7) {
  const times = [];
  for (const _ of range(rounds)) times.push(await timed(work));
  return percentile(times, 50);
}

/** Each job at its usual size and at ten times that, and the loads that the standard workload leaves out. */
export const wide = () =>
  withRig({ maxInstances: 8 }, async ({ runtime, tenant, put, measure, idle, operator }) => {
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
    const notices = [];
    await grow("Recipients in a notice's export", 400, async (count) => {
      const { id } = await ok('POST', '/v1/notices', { title: 'Terms', body: 'x', audience: { users: people(count) } });
      notices.push(id);
      for (const _ of range(60)) {
        await idle();
        if ((await ok('GET', `/v1/notices/${id}`)).totals.delivered === count) break;
        await runtime.advance(5);
      }
      return median(() => ok('GET', `/v1/notices/${id}/export`), 3);
    });

    async function load(name, eventAt, count = EVENTS) {
      const run = async () => {
        for (const wave of range(count / 250)) await put(range(250).map((n) => eventAt(wave * 250 + n))).then(idle);
      };
      await run();
      const used = await measure(run);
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
    for (const channel of Object.keys(SENDERS))
      await load(`${channel} alone`, (n) => [shop.id, channel, order(userId(n))], 500);

    const { id: taskId } = await ok('POST', '/v1/tasks', {
      scene: 'promo',
      ...order(),
      audience: { users: people(1000) },
    });
    const { id: announcement } = await ok('POST', '/v1/announcements', {
      title: 'News',
      body: 'x',
      audience: { all: true },
    });
    const [{ id: notification }] = (await send(order(userId(0)))).notifications;
    await idle();
    lines.push(...(await reads(shop, operator(), [notices[1], taskId, announcement, notification])));
    lines.push(...(await pages(runtime, shop)));

    await operator('*').ok('PUT', '/v1/scenes/order', SCENES.order);
    await pMap(range(TENANTS), (n) => tenant(`t${n}`, 1, { scenes: {} }), { concurrency: 8 });
    await load('a thousand tenants', (n) => [`t${n % TENANTS}`, 'order', order(userId(0))]);
    return lines;
  });

/** Times every route that reads, on the tenant that the rest has filled, and gives the slowest. */
async function reads(shop, operator, ids) {
  const callers = { user: await shop.asUser(userId(0)), operator };
  const values = { code: 'order', channel: 'email', topic: 'staff', lane: 'system' };
  const times = [];
  for (const { path, access } of allRoutes.filter(
    ({ method, path }) => method === 'GET' && !path.endsWith('/export'),
  )) {
    const api = callers[access] ?? shop.api;
    const urls = [...ids, shop.id].flatMap((id) =>
      ['', `?user=${userId(0)}`].map((query) => path.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? id) + query),
    );
    for (const url of new Set(urls)) {
      if ((await api('GET', url)).status !== 200) continue;
      times.push({ path, ms: await median(() => api('GET', url), 5) });
      break;
    }
  }
  times.sort((a, b) => b.ms - a.ms);
  const slowest = times.slice(0, 4).map(({ path, ms }) => `${path} ${shown(ms, 'ms')}`);
  return [
    {
      measure: `Median of ${times.length} reading routes`,
      value: times[times.length >> 1].ms,
      unit: 'ms',
      note: `slowest: ${slowest.join(', ')}`,
    },
  ];
}
