// Whatever format 1 has stored must always open. Once that format is released, its fixture is never written again.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allRoutes } from '../../lambdas/http/routes.ts';
import { useBelfry } from '../support/belfry.ts';
import { letter, note, send, titles } from '../support/scenes.ts';
import { storesOf } from '../support/stores.ts';
import { furnishedTenant, pathsOf } from '../support/world.ts';

const belfry = useBelfry();
const FIXTURE = join(import.meta.dirname, 'format-1.jsonl');
const writing = Boolean(process.env.WRITE_FORMAT_1);

/** These answer from the queues or the build, or for the present moment. */
const NOT_STORED = /^\/v1\/(lanes|stats|providers|users\/erasure)$/;
const secrets = () => belfry.runtime.stack.all('AWS::SecretsManager::Secret').map(({ ref }) => ref);
const nameOf = (secret: string) => /(Master|Operator)Key/.exec(secret)[0];

/** An answer without its links, which name this run's ports, and what moves as a running task is followed. */
async function answerTo(credential, path) {
  const { status, body } = await belfry.as(credential)('GET', path);
  const lasting = (name, value) => (/url$|^nextRetryAt$|^retries$/i.test(name) ? undefined : value);
  return status === 200 ? JSON.parse(JSON.stringify(body, lasting)) : undefined;
}

test.runIf(writing)(
  'the fixture is written',
  async () => {
    const { runtime } = belfry;
    const { shop, user, ids } = await furnishedTenant(belfry, 'stored');
    const { ok } = shop.api;
    await ok('PUT', '/v1/scenes/patient', letter({ lane: 'system' }));
    await ok(
      'PUT',
      '/v1/scenes/summary',
      note({ templates: { in_app: { title: 'digest of {{ count }}' } }, digest: { windowSeconds: 600 } }),
    );
    await ok('POST', '/v1/users', { users: [{ id: 'erased', email: 'erased@example.com' }] });
    await send(shop, 'erased', { to: 'erased' });
    await send(shop, 'timed', { sendAt: belfry.time(600) });
    for (const n of [1, 2]) await send(shop, n, { scene: 'summary' });
    await belfry.idle();

    runtime.standIns.setMode('email', { mode: 'down' });
    await send(shop, 'retried', { scene: 'patient' });
    const task = await ok('POST', '/v1/tasks', {
      scene: 'patient',
      data: { n: 'running' },
      audience: { users: ['u1', 'u2'] },
    });
    await ok('POST', '/v1/users/erase', { user: 'erased' });
    await belfry.idle();
    expect(await ok('GET', `/v1/tasks/${task.id}`)).toMatchObject({ status: 'processing', pending: 2 });

    const credentials = { key: shop.apiKey, user: user.token };
    const readable = allRoutes.filter(
      ({ method, access, path }) =>
        method === 'GET' && !['open', 'operator'].includes(access) && !NOT_STORED.test(path),
    );
    const answers = [];
    for (const route of readable) {
      const as = route.access === 'user' ? 'user' : 'key';
      for (const get of pathsOf(route, ids)) {
        const body = await answerTo(credentials[as], get);
        if (body) answers.push({ get, as, body });
      }
    }
    const keys = Object.fromEntries(secrets().map((secret) => [nameOf(secret), runtime.database.setting(secret)]));
    const head = {
      now: runtime.now(),
      secrets: keys,
      credentials,
      task: task.id,
      notice: ids.id.find((id) => id.startsWith('ntc_')),
    };
    const lines = [head, ...(await storesOf(runtime).read()), ...answers];
    writeFileSync(FIXTURE, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  },
  240_000,
);

test.skipIf(writing)(
  'a deployment stored in format 1 gives the answers that it gave then, and finishes its work',
  async () => {
    const { runtime } = belfry;
    const [head, ...lines] = readFileSync(FIXTURE, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const { answers, stored } = Object.groupBy(lines, ({ get }) => (get ? 'answers' : 'stored'));
    expect(new Set(stored.flatMap(({ item }) => item?.v.N ?? []))).toEqual(new Set(['1']));

    for (const secret of secrets()) runtime.database.save(secret, head.secrets[nameOf(secret)]);
    await belfry.advance((head.now - runtime.now()) / 1000);
    // As after a restore from a backup, there are the tables and no message in any queue or stream.
    const resume = belfry.dropStream();
    const stores = storesOf(runtime);
    for (const each of stored) await stores.write(each);
    await belfry.idle();
    resume();

    for (const { get, as, body } of answers) {
      expect({ get, body: await answerTo(head.credentials[as], get) }).toMatchObject({ get, body });
    }

    const [server, user] = [belfry.as(head.credentials.key), belfry.as(head.credentials.user)];
    for (const seconds of [600, 300, 300, 300]) await belfry.advance(seconds);
    expect(runtime.standIns.sent.map(({ to, subject }) => `${subject} to ${to}`).sort()).toEqual([
      'retried to stored-u1@example.com',
      'running to stored-u1@example.com',
      'running to stored-u2@example.com',
      'timed to stored-u1@example.com',
    ]);
    const { items } = await user.ok('GET', '/v1/inbox');
    expect(titles(items)).toEqual(expect.arrayContaining(['timed', 'digest of 2']));
    expect(await server.ok('GET', `/v1/tasks/${head.task}`)).toMatchObject({ status: 'success', succeeded: 2 });
    expect(await server.ok('GET', '/v1/users/erasure?user=erased')).toEqual({ erasing: false });

    await user.ok('POST', `/v1/inbox/${items.find(({ noticeId }) => noticeId === head.notice).id}/ack`);
    expect((await server.ok('GET', `/v1/notices/${head.notice}`)).totals).toMatchObject({ total: 2, acknowledged: 1 });
    const replay = { scene: 'note', to: 'u1', bizId: 'b1', data: { n: 1 } };
    expect((await server.ok('POST', '/v1/notifications', replay)).notifications).toMatchObject([{ duplicate: true }]);
    expect(belfry.logs().filter(({ level }) => level === 'error')).toEqual([]);
  },
);
