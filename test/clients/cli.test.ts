import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { useCommand } from '../support/command.ts';
import { letter, note, people, send, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const terminal = useCommand(belfry);

async function shopWith(scenes = { note: note() }) {
  const shop = await belfry.tenant({ users: people('u1', 'u2'), scenes });
  const inbox = async (user = 'u1') => titles(await (await shop.asUser(user)).inbox());
  return { shop, inbox, ...terminal(shop.id) };
}

test('a tenant, its key, a user and a send work against a stack named by URL', async () => {
  const { json, run } = terminal();
  const { apiKey } = await json('tenants create acme --name Acme --phone-region CN');
  expect(await json('tenants show acme')).toMatchObject({ name: 'Acme', region: 'CN' });
  const env = { BELFRY_DATA: 'elsewhere', BELFRY_URL: belfry.runtime.httpUrl, BELFRY_KEY: apiKey };
  expect(await json('users save u1 --phone 13800138000', env)).toMatchObject({ saved: 1 });
  const key = await json('keys create --scopes read --expires-at +1d', env);
  expect((await run('users list', { ...env, BELFRY_KEY: key.apiKey })).stdout).toContain('+8613800138000');
  await json(`keys revoke ${key.id}`, env);
  const refused = await run('users list', { ...env, BELFRY_KEY: key.apiKey });
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('BELFRY_KEY') });
});

test('a send keeps its numbers as typed, and status shows it without letting its text reach the terminal raw', async () => {
  const title = '{{ total }} {{ no }} {{ n }}';
  const { json, run, inbox, folder } = await shopWith({ note: note({ templates: { in_app: { title } } }) });
  writeFileSync(join(folder, 'data.json'), '\ufeff{"total": 99.50, "no": 12345678901234567890}');
  const { notifications } = await json('send note u1 -d @data.json -d n=a=\x1b[2J --biz-id 7 --wait');
  expect(notifications).toMatchObject([{ status: 'sent', duplicate: false }]);
  expect(await inbox()).toEqual(['99.50 12345678901234567890 a=\x1b[2J']);
  const { stdout } = await run(`status ${notifications[0].id}`);
  expect(stdout).toMatch(/in_app +(sent|delivered)/);
  expect(stdout).not.toContain('\x1b');
  expect((await json('status --biz-id 7')).items).toHaveLength(1);
  expect((await run('status')).stdout).toMatch(/transactional +flowing/);
});

test('a send and a task attach files from disk', async () => {
  const { shop, json, run, folder } = await shopWith({ letter: letter() });
  writeFileSync(join(folder, '发票.PDF'), 'invoice');
  writeFileSync(join(folder, 'empty'), '');
  writeFileSync(join(folder, 'notes'), 'abc');
  await json('send letter u1 -d n=1 --attach 发票.PDF --attach notes');
  await json('tasks send letter --users u2 -d n=1 --attach 发票.PDF --attach notes --no-wait');
  await belfry.idle();
  const attachments = [
    { filename: '发票.PDF', contentType: 'application/pdf', size: 7 },
    { filename: 'notes', contentType: 'application/octet-stream', size: 3 },
  ];
  expect(shop.sent()).toMatchObject([{ attachments }, { attachments }]);
  expect(await run('send letter u1 --attach empty')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/is empty/),
  });
});

test.each([
  ['send nope u1', {}, 1, 'belfry scenes list'],
  ['send note u1 -d {oops', {}, 2, 'not valid JSON'],
  ['sned', {}, 2, 'Did you mean send'],
  ['tasks send note --all --topic news', {}, 2, 'exactly one'],
  ['status', { BELFRY_DATA: 'elsewhere' }, 3, 'belfry dev'],
  ['status --url http://127.0.0.1/other', {}, 2, 'needs a key'],
])('`belfry %s` says what to do, and exits with its code', async (line, env, code, words) => {
  const { run } = await shopWith();
  expect(await run(line, env)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(words) });
});

test('with --json an error is JSON too', async () => {
  const { stderr } = await (await shopWith()).run('send nope u1 --json');
  expect(JSON.parse(stderr)).toMatchObject({ code: 'unknown_scene' });
});

test('tail prints a new notification and a refused event as they come', async () => {
  const { shop, start } = await shopWith();
  await send(shop, 'earlier');
  const { output } = start('tail u1');
  await expect.poll(() => output.stderr).toContain('Following');
  await send(shop, 'later');
  await shop.putEvent('nope', { to: 'u1' });
  await expect.poll(() => output.stdout).toMatch(/refused/);
  await expect.poll(() => output.stdout.match(/earlier|later/g)).toEqual(['earlier', 'later']);
});

test('scenes go round between files and the stack, and a diff shows only real changes', async () => {
  const { shop, json, run, folder } = await shopWith({ 'order:paid': letter(), old: note() });
  const at = (name) => join(folder, 'scenes', name);
  await json('scenes pull');
  expect(readdirSync(at(''))).toEqual(['old.json', 'order~paid.json']);

  const email = { subject: '{{ n }}', text: { $file: 'paid.txt' } };
  writeFileSync(at('order~paid.json'), JSON.stringify(letter({ templates: { email, in_app: { title: '{{ n }}' } } })));
  writeFileSync(at('paid.txt'), 'About {{ n }}\r\n');
  expect((await run('scenes diff --exit-code')).code).toBe(0);

  writeFileSync(at('paid.txt'), 'All about {{ n }}\n');
  rmSync(at('old.json'));
  const diff = await run('scenes diff --exit-code');
  expect(diff).toMatchObject({
    code: 4,
    stdout: expect.stringContaining('+templates.email.text: "All about {{ n }}"'),
  });
  expect((await run('scenes preview order:paid -d n=7')).stdout).toContain('All about 7');
  expect((await json('scenes push')).items).toMatchObject([{ result: 'updated' }, { code: 'old', result: 'kept' }]);
  expect((await json('scenes push --prune')).items).toEqual([{ code: 'old', result: 'deleted' }]);

  const edited = letter({ templates: { email: { ...email, text: 'Edited' }, in_app: { title: '{{ n }}' } } });
  await shop.api.ok('PUT', '/v1/scenes/order:paid', edited);
  await json('scenes pull');
  expect(readFileSync(at('paid.txt'), 'utf8')).toBe('Edited\n');
  expect((await json('scenes diff')).items).toEqual([]);
});

test.each([
  [note({ lane: 'fast' }), 2, 'bad.json: lane'],
  [note({ templates: { in_app: { title: { $file: '../.belfry/local.json' } } } }), 2, 'outside the folder'],
  [note({ templates: { in_app: { title: '{% if %' } } }), 1, 'bad.json'],
])('a push with a bad file names it, and prunes nothing (%#)', async (scene, code, words) => {
  const { shop, run, folder } = await shopWith();
  mkdirSync(join(folder, 'scenes'));
  writeFileSync(join(folder, 'scenes/bad.json'), JSON.stringify(scene));
  const { stdout, stderr, code: exit } = await run('scenes push --prune');
  expect([exit, stdout + stderr]).toEqual([code, expect.stringContaining(words)]);
  expect((await shop.api.ok('GET', '/v1/scenes')).items).toMatchObject([{ code: 'note' }]);
});

test('a task from a GBK file shows its progress and its bad rows, and sends each row its own data', async () => {
  const { run, inbox, folder } = await shopWith();
  writeFileSync(
    join(folder, 'list.csv'),
    Buffer.from('user_id,n\r\nu1,\xc4\xe3\xba\xc3\r\nu2,two\r\n,none\r\n', 'latin1'),
  );
  const { code, stdout, stderr } = await run('tasks send note --csv list.csv --charset gbk');
  expect(stderr).toMatch(/2 rows accepted and 1 rejected.*row 4.*\[#{30}\] 2\/2/s);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/status +success/)]);
  expect([await inbox('u1'), await inbox('u2')]).toEqual([['你好'], ['two']]);
});

test('a task timed for later is not waited for', async () => {
  const { json } = await shopWith();
  const task = await json('tasks send note --all -d n=1 --send-at +2d');
  expect(task).toMatchObject({ succeeded: 0, sendAt: expect.any(String) });
});

test.each(['-Vq3vQ8x_bVITd9BZN2I', '--q3vQ8x_bVITd9BZN2I'])('the id %s is not taken for an option', async (id) => {
  const { json, inbox } = await shopWith();
  await json(`users save ${id}`);
  await json(`send note ${id} -d n=1 --biz-id ${id}`);
  expect(await inbox(id)).toEqual(['1']);
  expect((await json(`status --biz-id ${id}`)).items).toMatchObject([{ user: id, bizId: id }]);
});

test('a tenant is removed only when its id is given twice', async () => {
  const { shop, run, json } = await shopWith();
  expect((await run(`tenants remove ${shop.id} --confirm other`)).code).toBe(2);
  expect((await shop.api('GET', '/v1/tenant')).status).toBe(200);
  await json(`tenants remove ${shop.id} --confirm ${shop.id}`);
  expect((await shop.api('GET', '/v1/tenant')).status).toBe(401);
});

test('an announcement is published and withdrawn', async () => {
  const { json, inbox } = await shopWith();
  const { id } = await json('announcements create --title Closed --body Monday --all --expires-at +1d');
  expect(await inbox()).toEqual(['Closed']);
  await json(`announcements withdraw ${id}`);
  expect(await inbox()).toEqual([]);
});

test('a notice is sent, and its recipients are listed and exported', async () => {
  const { json, folder } = await shopWith();
  const { id, taskId } = await json('notices send --title Terms --body New --users u1 u2 --deadline +7d');
  expect(await json(`tasks watch ${taskId}`)).toMatchObject({ succeeded: 2 });
  await belfry.idle();
  expect((await json(`notices recipients ${id} --state unacknowledged`)).items).toHaveLength(2);
  expect(await json(`notices export ${id} audit.csv`)).toMatchObject({ rows: 2 });
  expect(readFileSync(join(folder, 'audit.csv'), 'utf8')).toContain('u2');
});

test('redrive runs a dead letter and a refused event again', async () => {
  const { shop, json, inbox } = await shopWith();
  const detail = { tenant: shop.id, to: 'u1', data: { n: 'dead' } };
  const body = JSON.stringify({ id: 'e1', source: shop.id, 'detail-type': 'note', detail });
  belfry.runtime.queues.find(({ name }) => name.includes('transactionaldead')).send({ body });
  await shop.putEvent('late', { to: 'u1', data: { n: 'refused' } });
  await belfry.idle();
  await shop.api.ok('PUT', '/v1/scenes/late', note());

  expect((await json('redrive')).items).toContainEqual({ lane: 'transactional', redriven: 1, discarded: 0 });
  expect((await json('redrive refused')).items).toMatchObject([{ accepted: true }]);
  expect(await json('redrive failures --from -1h')).toMatchObject({ done: true, retried: 0 });
  await belfry.idle();
  expect((await inbox()).sort()).toEqual(['dead', 'refused']);
});
