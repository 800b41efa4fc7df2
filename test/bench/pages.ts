import pMap from 'p-map';
import { executablePath, launch, MISSING } from '../support/chromium.ts';
import { shown, summary } from './report.ts';
import { percentile, range, timed, userId } from './rig.ts';

const VIEWS = [
  'overview',
  `notifications?user=${userId(0)}`,
  'scenes',
  'scenes/order',
  'announcements',
  'notices',
  'tasks',
  'failures',
  'refused-events',
  'users',
  'suppressions',
  'providers',
  'keys',
  'audit',
];

/** For each tenant: from navigation to the badge with nothing cached, and from a reload to each view with its data. */
export async function pages(runtime, shops) {
  if (!executablePath) {
    console.error(MISSING);
    return [];
  }
  const browser = await launch();
  async function timeTo(url: string, isReady: () => unknown) {
    const times = [];
    for (const _ of range(3)) {
      const page = await browser.newPage();
      times.push(await timed(() => page.goto(url).then(() => page.waitForFunction(isReady))));
      await page.close();
    }
    return percentile(times, 50);
  }
  async function badgeTime(shop) {
    const { token } = await shop.api.ok('POST', '/v1/tokens', { user: userId(0) });
    const body = `<script defer src="/inbox.js"></script><belfry-inbox token="${token}"></belfry-inbox>`;
    runtime.host(({ url }) =>
      url === '/page' ? Promise.resolve({ status: 200, headers: { 'content-type': 'text/html' }, body }) : undefined,
    );
    return timeTo(`${runtime.httpUrl}/page`, () =>
      document.querySelector('belfry-inbox')?.shadowRoot?.querySelector('[part=badge]'),
    );
  }
  async function viewTimes(shop) {
    const page = await browser.newPage();
    await page.goto(`${runtime.httpUrl}/console#key=${shop.apiKey}`);
    const loaded = () => document.querySelector('main h1') && !document.querySelector('.skeleton');
    await page.waitForFunction(loaded);
    const medians = [];
    for (const view of VIEWS) {
      await page.evaluate((hash) => Object.assign(location, { hash }).hash, `#/${view}`);
      const times = [];
      for (const _ of range(3)) times.push(await timed(() => page.reload().then(() => page.waitForFunction(loaded))));
      medians.push(percentile(times, 50));
    }
    await page.close();
    return medians;
  }
  try {
    const [small, large] = await pMap(shops, viewTimes, { concurrency: 1 });
    const badges = await pMap(shops, badgeTime, { concurrency: 1 });
    const views = VIEWS.map((view, index) => ({ name: view.split('?')[0], small: small[index], large: large[index] }));
    return [
      ...summary('console views', views),
      {
        measure: "The element's first paint of its badge, on the large tenant",
        value: badges[1],
        unit: 'ms',
        note: `${shown(badges[0], 'ms')} on the small one`,
      },
    ];
  } finally {
    await browser.close();
  }
}
