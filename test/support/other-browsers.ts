// Firefox and WebKit as Debian ships them. Playwright drives only its own builds of them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pRetry from 'p-retry';
import puppeteer from 'puppeteer-core';
import { listen } from '../../local/wire.ts';
import { findProgram } from './programs.ts';

/** One tab, with real pointer and key events. */
export interface DrivenTab {
  goto(url: string): Promise<unknown>;
  evaluate(expression: string): Promise<unknown>;
  click(x: number, y: number, times: number): Promise<unknown>;
  escape(): Promise<unknown>;
  close(): Promise<unknown>;
}

const firefoxPath = findProgram('firefox-esr', 'firefox');

async function openFirefox(): Promise<DrivenTab> {
  // With no DNS it reaches nothing but loopback.
  const extraPrefsFirefox = { 'network.dns.disabled': true, 'network.proxy.type': 0 };
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: firefoxPath,
    extraPrefsFirefox,
    timeout: 100_000,
  });
  const page = await browser.newPage();
  return {
    goto: (url) => page.goto(url),
    evaluate: (expression) => page.evaluate(expression),
    click: (x, y, count) => page.mouse.click(x, y, { count }),
    escape: () => page.keyboard.press('Escape'),
    close: () => browser.close(),
  };
}

async function freePort() {
  const server = createServer();
  const { port } = new URL(await listen(server, 0));
  await once(server.close(), 'close');
  return port;
}

/** Over the W3C WebDriver protocol, on a virtual screen, since this WebKit has no headless mode. */
async function openWebKit(): Promise<DrivenTab> {
  const [home, port] = [mkdtempSync(join(tmpdir(), 'belfry-webkit-')), await freePort()];
  const driver = spawn('xvfb-run', ['-a', '-s', '-screen 0 1280x1024x24', 'WebKitWebDriver', `--port=${port}`], {
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: 'C.UTF-8', NO_AT_BRIDGE: '1' },
    stdio: 'ignore',
    detached: true,
  });
  const exited = once(driver, 'exit');
  async function stop() {
    // Its process group holds the screen and the browser too.
    if (driver.exitCode === null) process.kill(-driver.pid);
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
  async function call(method: string, path: string, body?: object) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${value.error}: ${value.message}`);
    return value;
  }

  try {
    await pRetry(() => call('GET', '/status'), { retries: 300, factor: 1, minTimeout: 200 });
    const { sessionId } = await call('POST', '/session', { capabilities: {} });
    const post = (path: string, body: object) => call('POST', `/session/${sessionId}/${path}`, body);
    const act = (type: string, actions: object[]) => post('actions', { actions: [{ type, id: type, actions }] });
    const press = ['pointerDown', 'pointerUp'].map((type) => ({ type, button: 0 }));
    return {
      goto: (url) => post('url', { url }),
      evaluate: (expression) => post('execute/sync', { script: `return ${expression}`, args: [] }),
      click: (x, y, times) => act('pointer', [{ type: 'pointerMove', x, y }, ...Array(times).fill(press).flat()]),
      escape: () =>
        act(
          'key',
          ['keyDown', 'keyUp'].map((type) => ({ type, value: '\uE00C' })),
        ),
      close: () => call('DELETE', `/session/${sessionId}`).finally(stop),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

export const OTHER_BROWSERS = [
  { name: 'Firefox', open: openFirefox, isThere: firefoxPath, packages: 'firefox-esr' },
  {
    name: 'WebKit',
    open: openWebKit,
    isThere: ['WebKitWebDriver', 'xvfb-run', 'xauth'].every((name) => findProgram(name)),
    packages: 'webkit2gtk-driver, xvfb and xauth',
  },
];
