import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { compileTemplate } from 'vue/compiler-sfc';
import { stylesAsText } from '../../scripts/bundle-clients.ts';
import { inboxOn, useHost } from './inbox-host.ts';

const { belfry, browser, user, serve, serveApp } = useHost();

/** Opens a page that runs `app`, and collects what the framework complains of. */
async function openApp(app: string, html = '') {
  const page = await (await browser.context()).newPage();
  const complaints = [];
  page.on('console', (line) => ['warning', 'error'].includes(line.type()) && complaints.push(line.text()));
  await page.goto(
    serve(`<!doctype html><script type="module" src="${await serveApp(app)}"></script><main>${html}</main>`),
  );
  return { ...inboxOn(page), complaints, heading: () => page.getByRole('heading', { level: 1 }).textContent() };
}

async function twoUsers() {
  const [ann, ben] = [await user(), await user()];
  for (const title of ['A1', 'A2']) await ann.send(title, { link: `/${title}` });
  await ben.send('B1');
  return {
    ann,
    ben,
    props: JSON.stringify({ apiUrl: belfry.runtime.httpUrl, tokens: { ann: ann.token, ben: ben.token } }),
  };
}

test('React renders it on a server, hydrates it in strict mode, and the component and the hook follow the user', async () => {
  const { ann, props } = await twoUsers();
  const app = `${readFileSync(join(import.meta.dirname, '../package/frameworks/react.tsx'))}
    import { StrictMode } from 'react';
    const app = <StrictMode><App {...${props}} /></StrictMode>;`;
  const { outputFiles } = await build({
    stdin: {
      contents: `/** @jsxImportSource react */ ${app}
        import { renderToString } from 'react-dom/server';
        process.stdout.write(renderToString(app));`,
      loader: 'tsx',
      resolveDir: import.meta.dirname,
    },
    ...{ bundle: true, platform: 'node', jsx: 'automatic', write: false, plugins: [stylesAsText] },
  });
  const html = execFileSync(process.execPath, { input: outputFiles[0].text, encoding: 'utf8' });
  expect(html).toContain(`<belfry-inbox api-url="${belfry.runtime.httpUrl}"></belfry-inbox>`);

  const tab = await openApp(
    `/** @jsxImportSource react */ ${app}
    import { hydrateRoot } from 'react-dom/client';
    hydrateRoot(document.querySelector('main'), app);`,
    html,
  );
  const own = () => tab.page.getByRole('button', { name: /^Read/ }).allTextContents();
  await expect.poll(own).toEqual(['Read A2', 'Read A1']);
  await tab.page.getByRole('button', { name: 'Bell, 2 unread' }).click();
  await tab.panel.getByRole('link', { name: 'A2' }).click();
  await expect.poll(async () => [await tab.heading(), await own()]).toEqual(['1 at /A2', ['Read A1']]);
  await tab.page.getByRole('button', { name: 'Read A1' }).click();
  await expect.poll(async () => [await tab.heading(), await ann.count()]).toEqual(['0 at /A2', 0]);

  await tab.page.getByRole('button', { name: 'Switch' }).click();
  await expect.poll(async () => [await tab.heading(), await own()]).toEqual(['1 at /A2', ['Read B1']]);
  expect(tab.complaints).toEqual([]);
});

test("Vue runs the manual's template, with its properties and events", async () => {
  const { props } = await twoUsers();
  const [, template] = /<template>(.*)<\/template>/s.exec(readFileSync('docs/inbox-element.md', 'utf8'));
  const { code } = compileTemplate({
    ...{ id: 'app', filename: 'App.vue' },
    source: `<h1>{{ route }}</h1><button @click="user.id = 'ben'">Switch</button>${template}`,
    compilerOptions: { isCustomElement: (tag) => tag === 'belfry-inbox' },
  });
  const tab = await openApp(`${code}
    import 'belfry/vue';
    import { createApp, reactive, ref } from 'vue';
    const { apiUrl, tokens } = ${props};
    const [user, route] = [reactive({ id: 'ann' }), ref('/')];
    function follow(event) {
      event.preventDefault();
      route.value = event.detail.link;
    }
    createApp({ render, setup: () => ({ apiUrl, user, route, follow, fetchToken: () => tokens[user.id] }) }).mount('main');`);
  await expect.poll(tab.badge).toBe('2');
  await tab.open();
  await tab.panel.getByRole('link', { name: 'A2' }).click();
  await expect.poll(tab.heading).toBe('/A2');
  await tab.page.getByRole('button', { name: 'Switch' }).click();
  await tab.open();
  await expect.poll(tab.titles).toEqual(['B1']);
  expect(tab.complaints).toEqual([]);
});

test('the hook does not keep the first token for the next user', async () => {
  const { props } = await twoUsers();
  const tab = await openApp(`/** @jsxImportSource react */
    import { useInbox } from 'belfry/react';
    import { useState } from 'react';
    import { createRoot } from 'react-dom/client';
    const { apiUrl, tokens } = ${props};
    function App() {
      const [user, setUser] = useState('ann');
      const { items = [] } = useInbox({ apiUrl, user, token: tokens.ann, getToken: () => tokens[user], filter: {} });
      return <><h1>{items.map(({ title }) => title).join()}</h1><button onClick={() => setUser('ben')}>Switch</button></>;
    }
    createRoot(document.querySelector('main')).render(<App />);`);
  await expect.poll(tab.heading).toBe('A2,A1');
  await tab.page.getByRole('button', { name: 'Switch' }).click();
  await expect.poll(tab.heading).toBe('B1');
});
