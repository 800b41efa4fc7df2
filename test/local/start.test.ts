import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { apiClient } from '../../local/client.ts';
import { temporaryFolder } from '../support/folder.ts';

/** Runs `npm start` in a process group of its own, as a terminal would. */
function npmStart(dataDir: string) {
  const env = { ...process.env, BELFRY_PORT: '0', BELFRY_DATA: dataDir };
  const child = spawn('npm', ['start'], { cwd: join(import.meta.dirname, '../..'), env, detached: true });
  const closed = once(child, 'close');
  let running = true;
  let output = '';
  void closed.then(() => {
    running = false;
  });
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      output += text;
    });
  }
  async function stop(signal) {
    if (running) process.kill(-child.pid, signal);
    await closed;
  }
  onTestFinished(() => stop('SIGKILL'));
  return {
    closed,
    stop,
    output: () => output,
    async ready() {
      await expect.poll(() => !running || output.includes('Ctrl-C'), { timeout: 100_000 }).toBe(true);
      expect(output).toContain('Belfry is ready');
      return JSON.parse(readFileSync(join(dataDir, 'local.json'), 'utf8'));
    },
  };
}

test('npm start delivers the demo order, keeps its data through kill -9 and stops on Ctrl-C', async () => {
  const dataDir = temporaryFolder(onTestFinished);
  const first = npmStart(dataDir);
  const settings = await first.ready();
  expect(settings.tenants.map(({ id }) => id)).toEqual(['shop', 'market']);
  for (const channel of ['inbox', 'email', 'sms']) expect(first.output()).toMatch(new RegExp(`${channel} .*A-1001`));

  const [, path, key, body] = /curl http:..[^/]+(\S+) -H 'Authorization: Bearer (\S+)'.* -d '(.+)'/.exec(
    first.output(),
  );
  expect((await apiClient(settings, key)('POST', path, body)).status).toBe(202);

  const rival = npmStart(dataDir);
  expect(await rival.closed).toEqual([1, null]);
  expect(rival.output()).toContain('Another Belfry is using');
  expect(existsSync(join(dataDir, 'local.json'))).toBe(true);

  await first.stop('SIGKILL');
  const second = npmStart(dataDir);
  const again = await second.ready();
  expect(again).toMatchObject({ operatorKey: settings.operatorKey, tenants: settings.tenants });
  const { token } = await apiClient(again, key).ok('POST', '/v1/tokens', { user: 'alice' });
  const { items } = await apiClient(again, token).ok('GET', '/v1/inbox');
  expect(items.map(({ title }) => title)).toEqual(['Order A-1001 has shipped', 'Order A-1001 is paid']);

  await second.stop('SIGINT');
  expect(existsSync(join(dataDir, 'local.json'))).toBe(false);
  expect(second.output()).not.toMatch(/error/i);
}, 240_000);
