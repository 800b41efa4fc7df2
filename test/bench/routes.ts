import pMap from 'p-map';
import { pages } from './pages.ts';
import { summary } from './report.ts';
import { order, percentile, range, userId, withRig } from './rig.ts';
import { ROUTES, TOUR_SCENES, tour } from './tour.ts';

/** A tenant has this many users, and as many recipients in a task and a notice. One user has as many unread items. */
const SIZES = [300, 3000];
const ROUNDS = 5;

/** Every route, the console's views and the element, on a small tenant and on one with ten times the data. */
export const routes = () =>
  withRig({}, async (rig) => {
    const { runtime, idle } = rig;
    /** Waits for the work under way, and moves the clock on until `holds`. */
    async function settle(holds = async () => true) {
      for (const _ of range(100)) {
        await idle();
        if (await holds()) return;
        await runtime.advance(5);
      }
      throw new Error(`Still not true: ${holds}`);
    }
    const shops = [];
    for (const size of SIZES) shops.push(await furnished({ ...rig, settle }, size));

    const times = shops.map(() => new Map(ROUTES.keys().map((name) => [name, []])));
    // The first round starts the functions.
    for (const round of range(1 + ROUNDS)) {
      for (const [index, shop] of shops.entries()) {
        const note = (name, ms) => round && times[index].get(name).push(ms);
        await tour({ runtime, settle }, shop, note);
      }
    }
    const medians = [...ROUTES.keys()].map((name) => {
      if (!times[0].get(name).length) throw new Error(`The tour leaves out ${name}`);
      const [small, large] = times.map((each) => percentile(each.get(name), 50));
      return { name, small, large };
    });
    return [...summary('routes', medians), ...(await pages(runtime, shops))];
  });

async function furnished({ tenant, put, settle }, size: number) {
  const shop = await tenant(`shop${size}`, size, { scenes: TOUR_SCENES, accounts: true });
  const { ok } = shop.api;
  const users = range(size).map(userId);
  await pMap(range(size / 100), (n) =>
    ok('POST', '/v1/topics/staff/subscribe', { users: users.slice(100 * n, 100 * n + 100) }),
  );
  await put(range(size).map(() => [shop.id, 'order', order(userId(0))]));
  // Every tenth row is rejected.
  const csv = `user_id,email\n${users.map((id, n) => `${id},${n % 10 ? `${id}@example.com` : 'wrong'}\n`).join('')}`;
  const large = {
    list: await ok('POST', '/v1/lists', csv, { 'content-type': 'text/csv' }),
    task: await ok('POST', '/v1/tasks', { scene: 'promo', ...order(), audience: { all: true } }),
    notice: await ok('POST', '/v1/notices', { title: 'Terms', body: 'Text', audience: { all: true } }),
  };
  await settle(async () => (await ok('GET', `/v1/notices/${large.notice.id}`)).totals.delivered === size);
  await settle(async () => (await ok('GET', `/v1/tasks/${large.task.id}`)).status === 'success');
  return { ...shop, put, large, user: await shop.asUser(userId(0)) };
}
