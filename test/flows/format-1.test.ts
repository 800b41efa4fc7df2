// Whatever format 1 has stored must always open. The fixture came from release 0.1.0, and is never written again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { titles } from '../support/scenes.ts';
import { storesOf } from '../support/stores.ts';

const belfry = useBelfry();
const FIXTURE = join(import.meta.dirname, 'format-1.jsonl');

const secrets = () => belfry.runtime.stack.all('AWS::SecretsManager::Secret').map(({ ref }) => ref);
const nameOf = (secret: string) => /(Master|Operator)Key/.exec(secret)[0];

/** An answer without its links, which name this run's ports, and what moves as a running task is followed. */
async function answerTo(credential, path) {
  const { status, body } = await belfry.as(credential)('GET', path);
  const lasting = (name, value) => (/url$|^nextRetryAt$|^retries$/i.test(name) ? undefined : value);
  return status === 200 ? JSON.parse(JSON.stringify(body, lasting)) : undefined;
}

test('a deployment stored in format 1 gives the answers that it gave then, and finishes its work', async () => {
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
  const { items: actions } = await server.ok('GET', '/v1/audit');
  expect(new Set(actions.map(({ outcome }) => outcome))).toEqual(new Set(['done']));
  expect(await server.ok('GET', '/v1/users/erasure?user=erased')).toEqual({ erasing: false });

  await user.ok('POST', `/v1/inbox/${items.find(({ noticeId }) => noticeId === head.notice).id}/ack`);
  expect((await server.ok('GET', `/v1/notices/${head.notice}`)).totals).toMatchObject({ total: 2, acknowledged: 1 });
  const replay = { scene: 'note', to: 'u1', bizId: 'b1', data: { n: 1 } };
  expect((await server.ok('POST', '/v1/notifications', replay)).notifications).toMatchObject([{ duplicate: true }]);
  expect(belfry.logs().filter(({ level }) => level === 'error')).toEqual([]);
});
