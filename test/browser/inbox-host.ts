import { createServer } from 'node:http';
import { afterAll, beforeAll, expect } from 'vitest';
import { listen } from '../../local/wire.ts';
import { useBelfry } from '../support/belfry.ts';
import { useBrowser } from '../support/browser.ts';

const scene = (category: string, more = {}) => ({
  lane: 'transactional',
  category,
  userLimit: false,
  templates: { in_app: { title: '{{ title }}' }, email: { subject: 'Hello', text: 'Hello' }, sms: { body: 'Hello' } },
  ...more,
});
export const SCENES = {
  order: scene('orders', { channels: ['in_app', 'email', { channel: 'sms', optIn: true }] }),
  coupon: scene('promotions'),
  login: scene('security', { critical: true }),
};

/** A customer's site on an origin of its own, with a strict policy, whose pages hold the element. */
export function useHost() {
  const belfry = useBelfry({ shared: true });
  const browser = useBrowser(belfry);
  const pages: string[] = [];
  let origin: string;
  let shop: Awaited<ReturnType<typeof belfry.tenant>>;
  let users = 0;

  const server = createServer((request, response) => {
    const { httpUrl, wsUrl } = belfry.runtime;
    const sources = `'self' ${httpUrl} ${new URL(wsUrl).origin}`;
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.setHeader('content-security-policy', `default-src ${sources}; require-trusted-types-for 'script'`);
    response.end(pages[Number(request.url.slice(1))] ?? '<!doctype html><title>Elsewhere</title>');
  });
  beforeAll(async () => {
    origin = await listen(server, 0);
    shop = await belfry.tenant({ scenes: SCENES });
  });
  afterAll(() => server.close().closeAllConnections());

  /** A new user of one shared tenant, or of the tenant given. */
  async function user(tenant = shop, profile = {}) {
    const id = `u${++users}`;
    await tenant.api.ok('POST', '/v1/users', { users: [{ id, email: `${id}@example.com`, ...profile }] });
    const own = await tenant.asUser(id);
    const send = async (title: string, more = {}) =>
      (await tenant.api.ok('POST', '/v1/notifications', { scene: 'coupon', to: id, data: { title }, ...more }))
        .notifications[0].id;
    return { ...own, id, tenant, send, count: async () => (await own.api.ok('GET', '/v1/inbox/count')).unread };
  }

  /** The URL of a page whose element has these attributes. */
  function pageWith(attributes: string | undefined, { lang = 'en', script = 'defer' } = {}) {
    pages.push(`<!doctype html><html lang="${lang}"><title>Host</title>
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <script ${script} src="${belfry.runtime.httpUrl}/inbox.js"></script>
      <main><h1>Host</h1>${attributes === undefined ? '' : `<belfry-inbox ${attributes}></belfry-inbox>`}</main>`);
    return `${origin}/${pages.length - 1}`;
  }

  /** Opens a tab and waits until its socket is open. */
  async function visit(attributes: string, { context = undefined, live = true, lang = 'en' } = {}) {
    const page = await (context ?? (await browser.context())).newPage();
    await page.goto(pageWith(attributes, { lang }));
    const tab = inboxOn(page);
    if (live) await expect.poll(tab.isLive).toBe(true);
    return tab;
  }

  return { belfry, browser, user, pageWith, visit };
}

export function inboxOn(page) {
  const panel = page.locator('[part=panel]');
  const item = (title: string) => panel.getByRole('listitem').filter({ has: page.getByText(title, { exact: true }) });
  return {
    page,
    panel,
    item,
    open: () => page.locator('[part=bell]').click(),
    badge: async () => (await page.locator('[part=badge]').allTextContents()).join(),
    titles: () => panel.locator('[part=title]').allTextContents(),
    unread: () => panel.locator('[part~=unread] [part=title]').allTextContents(),
    press: (title: string, name: string) => item(title).getByRole('button', { name, exact: true }).click(),
    isLive: () => page.evaluate(() => document.querySelector('belfry-inbox')?.inbox?.getState().live),
    set: (properties: object) =>
      page.evaluate((each) => void Object.assign(document.querySelector('belfry-inbox'), each), properties),
  };
}
