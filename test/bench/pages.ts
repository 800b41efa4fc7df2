import { executablePath, launch, MISSING } from '../support/chromium.ts';
import { shown } from './report.ts';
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

/** From navigation to the badge with nothing cached, and from a reload to each view of the console with its data. */
export async function pages(runtime, shop) {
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
  try {
    const lines = [];
    for (const [name, user] of [
      ['a few', 3000],
      ['over 1,000', 0],
    ]) {
      const { token } = await shop.api.ok('POST', '/v1/tokens', { user: userId(user) });
      const body = `<script defer src="/inbox.js"></script><belfry-inbox token="${token}"></belfry-inbox>`;
      runtime.host(({ url }) =>
        url === '/page' ? Promise.resolve({ status: 200, headers: { 'content-type': 'text/html' }, body }) : undefined,
      );
      const value = await timeTo(`${runtime.httpUrl}/page`, () =>
        document.querySelector('belfry-inbox')?.shadowRoot?.querySelector('[part=badge]'),
      );
      lines.push({ measure: `The element's badge, ${name} unread`, value, unit: 'ms' });
    }

    const page = await browser.newPage();
    await page.goto(`${runtime.httpUrl}/console#key=${shop.apiKey}`);
    const loaded = () => document.querySelector('main h1') && !document.querySelector('.skeleton');
    await page.waitForFunction(loaded);
    const views = [];
    for (const view of VIEWS) {
      await page.evaluate((hash) => Object.assign(location, { hash }).hash, `#/${view}`);
      const times = [];
      for (const _ of range(3)) times.push(await timed(() => page.reload().then(() => page.waitForFunction(loaded))));
      views.push({ view, ms: percentile(times, 50) });
    }
    views.sort((a, b) => b.ms - a.ms);
    const note = `slowest: ${views
      .slice(0, 3)
      .map(({ view, ms }) => `${view.split('?')[0]} ${shown(ms, 'ms')}`)
      .join(', ')}`;
    return [
      ...lines,
      {
        measure: `Median of ${views.length} console views, reloaded`,
        value: views[views.length >> 1].ms,
        unit: 'ms',
        note,
      },
    ];
  } finally {
    await browser.close();
  }
}
