import { createServer } from 'node:http';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect } from 'vitest';
import { listen } from '../../local/wire.ts';
import { FOR_BROWSERS, stylesAsText } from '../../scripts/bundle-clients.ts';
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
export function useSite() {
  const belfry = useBelfry({ shared: true });
  const files = new Map<string, string>();
  let origin: string;
  let shop: Awaited<ReturnType<typeof belfry.tenant>>;
  let users = 0;

  const server = createServer((request, response) => {
    const { httpUrl, wsUrl } = belfry.runtime;
    const sources = `'self' ${httpUrl} ${new URL(wsUrl).origin}`;
    response.setHeader('content-type', `text/${request.url.endsWith('.js') ? 'javascript' : 'html'}; charset=utf-8`);
    response.setHeader('content-security-policy', `default-src ${sources}; require-trusted-types-for 'script'`);
    response.end(files.get(request.url) ?? '<!doctype html><title>Elsewhere</title>');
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

  function serve(text: string, path = `/${files.size}`) {
    files.set(path, text);
    return origin + path;
  }

  /** Bundles an app of the site's own, in chunks as a bundler would, and gives its URL. */
  async function serveApp(contents: string, name = 'app') {
    const { outputFiles } = await build({
      ...FOR_BROWSERS,
      stdin: { contents, loader: 'tsx', resolveDir: import.meta.dirname },
      ...{ outdir: `/${files.size}`, entryNames: name, format: 'esm', splitting: true, write: false },
      // Frameworks warn only in their builds for development.
      minify: false,
      define: {
        __VUE_OPTIONS_API__: 'true',
        __VUE_PROD_DEVTOOLS__: 'false',
        __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: 'false',
      },
      plugins: [stylesAsText],
    });
    return outputFiles.map(({ path, text }) => serve(text, path)).find((url) => url.endsWith(`/${name}.js`));
  }

  /** The URL of a page whose element has these attributes. */
  function pageWith(attributes: string | undefined, { lang = 'en', script = 'defer' } = {}) {
    return serve(`<!doctype html><html lang="${lang}"><title>Host</title>
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <script ${script} src="${belfry.runtime.httpUrl}/inbox.js"></script>
      <main><h1>Host</h1>${attributes === undefined ? '' : `<belfry-inbox ${attributes}></belfry-inbox>`}</main>`);
  }

  return { belfry, user, serve, serveApp, pageWith };
}

/** The same site, in Chromium. */
export function useHost() {
  const site = useSite();
  const browser = useBrowser(site.belfry);

  /** Opens a tab and waits until its socket is open. */
  async function visit(attributes: string, { context = undefined, live = true, lang = 'en' } = {}) {
    const page = await (context ?? (await browser.context())).newPage();
    await page.goto(site.pageWith(attributes, { lang }));
    const tab = inboxOn(page);
    if (live) await expect.poll(tab.isLive).toBe(true);
    return tab;
  }

  return { ...site, browser, visit };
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
