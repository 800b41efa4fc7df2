import { hash } from 'node:crypto';
import { allRoutes } from '../../lambdas/http/routes.ts';
import { apiClient } from '../../local/client.ts';
import { json } from '../../local/wire.ts';
import { order, SCENES, timed, userId } from './rig.ts';

export const ROUTES = new Map(allRoutes.map((route) => [`${route.method} ${route.path}`, route]));
export const TOUR_SCENES = { ...SCENES, offer: { ...SCENES.mail, lane: 'marketing', category: 'promotions' } };
const NAMED = { channel: 'email', topic: 'staff', lane: 'system' };

let tours = 0;

/**
 * Calls each route once, as its caller would, and throws if one refuses. `note(route, ms)` hears of each call.
 * `shop` has the users, history and `large` objects.
 */
export async function tour({ runtime, settle }, shop, note) {
  const name = `tour${++tours}`;
  const context = { runtime, settle, shop, ...caller(runtime, shop, note), name, user: userId(0) };
  for (const part of [administer, content, channels, directory, notifications, inbox, bulk, notices]) {
    await part(context);
    await settle();
  }
}

/**
 * `call(route, body?, {query, headers, ...parameters})` gives the answer's body, and `time(route, work)` is for what
 * another party calls.
 */
function caller(runtime, shop, note) {
  const callers = { user: shop.user, operator: apiClient(runtime, runtime.operatorKey), open: apiClient(runtime) };
  async function time(name, work) {
    let answer;
    note(name, await timed(async () => (answer = await work())));
    if (answer.status >= 300) throw new Error(`${name} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
    return answer.body;
  }
  function call(name, body?, { query = '', headers = {}, ...parameters } = {}) {
    const { method, path, access } = ROUTES.get(name);
    const url = path.replace(/\{(\w+)\}/g, (_, part) => NAMED[part] ?? parameters[part]) + query;
    return time(name, () => (callers[access] ?? shop.api)(method, url, body, headers));
  }
  return { call, time };
}

async function administer({ runtime, shop, call, name }) {
  for (const path of ['/openapi.json', '/event.schema.json', '/v1/audit', '/v1/stats', '/v1/lanes', '/v1/tenant'])
    await call(`GET ${path}`);
  await call('POST /v1/tenants', { id: name });
  await call('GET /v1/tenants');
  await call('GET /v1/tenants/{id}', undefined, { id: name });
  await call('PATCH /v1/tenants/{id}', { name }, { id: name });
  await call('PATCH /v1/tenant', { name });
  const issuer = `https://login.example.com/${shop.id}`;
  const stop = runtime.intercept(async ({ input }, proceed) =>
    input?.url?.startsWith(issuer) ? json({ issuer, jwks_uri: `${issuer}/jwks` }) : proceed(),
  );
  await call('PUT /v1/tenant/oidc', { issuer, audience: 'web' });
  stop();
  await call('DELETE /v1/tenant/oidc');
  await call('DELETE /v1/tenants/{id}', undefined, { id: name });
  await call('GET /v1/tenants/{id}/removal', undefined, { id: name });

  const rotated = await call('POST /v1/keys/{id}/rotate', { graceSeconds: 0 }, await call('POST /v1/keys', {}));
  await call('GET /v1/keys');
  await call('GET /v1/keys/current');
  await call('DELETE /v1/keys/{id}', undefined, rotated);
  await call('PUT /v1/lanes/marketing', { paused: false });
  await call('GET /v1/lanes/marketing');
  await call('GET /v1/dead-letters');
  await call('GET /v1/dead-letters/{lane}');
  await call('POST /v1/dead-letters/{lane}/redrive', {});
  await call('POST /v1/dead-letters/{lane}/discard', { ids: ['none'] });
}

async function content({ call, name }) {
  await call('PUT /v1/partials/{name}', { source: 'Thank you' }, { name });
  await call('PUT /v1/layouts/{name}', { html: `{{ content }}{% render '${name}' %}` }, { name });
  const { version } = await call('PUT /v1/scenes/{code}', SCENES.mail, { code: name });
  await call('GET /v1/scenes');
  for (const path of ['', '/variables', '/versions', '/versions/{version}', '/diff'])
    await call(`GET /v1/scenes/{code}${path}`, undefined, { code: name, version });
  await call('POST /v1/scenes/{code}/restore', { version }, { code: name });
  await call('POST /v1/scenes/preview', { scene: SCENES.mail, data: order().data });
  await call('DELETE /v1/scenes/{code}', undefined, { code: name });
  for (const kind of ['layouts', 'partials']) {
    await call(`GET /v1/${kind}`);
    await call(`GET /v1/${kind}/{name}`, undefined, { name });
    await call(`DELETE /v1/${kind}/{name}`, undefined, { name });
  }
}

async function channels({ runtime, settle, shop, call, time, name }) {
  const { standIns } = runtime;
  await call('GET /v1/providers');
  await call('GET /v1/channels');
  await call('PUT /v1/quotas/{provider}', { perMinute: 600_000 }, { provider: 'ses' });
  await call('POST /v1/channels/reseal');
  const address = { channel: 'email', address: `${name}@example.com` };
  await call('POST /v1/suppressions', address);
  await call('GET /v1/suppressions');
  await call('POST /v1/suppressions/lift', address);

  const accounts = standIns.demoAccounts(shop.id);
  await call('DELETE /v1/channels/{channel}/accounts');
  const sendgrid = accounts.email.filter(({ provider }) => provider === 'sendgrid');
  await call('PUT /v1/channels/{channel}/accounts', { accounts: sendgrid });
  const [{ receiptUrl }] = (await call('GET /v1/channels/{channel}/accounts')).accounts;
  await call('POST /v1/notifications', { scene: 'offer', ...order(userId(tours)) });
  await settle();
  const mail = standIns.sent.at(-1);
  await time('POST /v1/receipts/{owner}/{channel}/{account}', () =>
    standIns.sendReceipt(mail, 'delivered', receiptUrl),
  );
  const [wechat] = (await shop.api.ok('GET', '/v1/channels/mini_program/accounts')).accounts;
  const signature = hash('sha1', ['1', 'n', accounts.mini_program[0].secrets.pushToken].sort().join(''));
  const check = `${wechat.receiptUrl}&timestamp=1&nonce=n&echostr=e&signature=${signature}`;
  await time('GET /v1/receipts/{owner}/{channel}/{account}', () => fetch(check));
  const query = new URL(mail.headers['List-Unsubscribe'].slice(1, -1)).search;
  await call('GET /v1/unsubscribe', undefined, { query });
  await call('POST /v1/unsubscribe', undefined, { query });
  await call('GET /v1/preferences/page', undefined, { query });
  await call('POST /v1/preferences/page', undefined, { query });
}

async function directory({ call, name, user }) {
  const query = `?user=${user}`;
  await call('POST /v1/users', { users: [{ id: name, email: `${name}@example.com` }] });
  await call('GET /v1/users');
  await call('POST /v1/tokens', { user });
  await call('PATCH /v1/users/preferences', { user, channels: { sms: true } });
  await call('PATCH /v1/preferences', { channels: { sms: null } });
  await call('PATCH /v1/display-names', { categories: { promotions: 'Offers' } });
  await call('GET /v1/display-names');
  await call('GET /v1/preferences');
  await call('GET /v1/preferences/categories');
  await call('POST /v1/users/consents', { user, templates: { T: 'accept' } });
  await call('POST /v1/consents', { templates: { T: 'reject' } });
  await call('POST /v1/devices', { token: name });
  await call('POST /v1/devices/remove', { token: name });
  await call('POST /v1/topics/{topic}/subscribe', { users: [name] });
  await call('GET /v1/topics/{topic}/subscribers');
  await call('POST /v1/topics/{topic}/unsubscribe', { users: [name] });
  await call('POST /v1/audiences/preview', { audience: { where: { locale: 'zh' } } });
  await call('GET /v1/users/export', undefined, { query });
  await call('POST /v1/users/erase', { user: name });
  await call('GET /v1/users/erasure', undefined, { query: `?user=${name}` });
}

async function notifications({ runtime, settle, shop, call, name, user }) {
  const send = async (message) => (await call('POST /v1/notifications', message)).notifications[0];
  const draft = await send({ scene: 'order', ...order(user), draft: true });
  await call('POST /v1/notifications/{id}/publish', {}, draft);
  await call('GET /v1/notifications/{id}', undefined, draft);
  await call('GET /v1/notifications', undefined, { query: `?user=${user}` });
  await call('POST /v1/notifications/{id}/recall', undefined, draft);
  const timed = { scene: 'order', ...order(user), sendAt: new Date(runtime.now() + 86_400_000) };
  await send(timed);
  await call('POST /v1/notifications/cancel', { scene: 'order', bizId: timed.bizId });

  runtime.standIns.script({ channel: 'email' }, 'bad_message');
  const failed = await send({ scene: 'mail', ...order(userId(tours)) });
  const strangers = [`${name}-a`, `${name}-b`];
  await shop.put(strangers.map((to) => [shop.id, 'order', order(to)]));
  await settle();
  await call('GET /v1/failures');
  await call('POST /v1/notifications/{id}/retry', undefined, failed);
  await call('GET /v1/failures/retries/{id}', undefined, await call('POST /v1/failures/retry', {}));
  const [first, second] = (await call('GET /v1/refused-events')).items;
  await call('GET /v1/refused-events/{id}', undefined, first);
  await call('POST /v1/users', { users: strangers.map((id) => ({ id })) });
  await call('POST /v1/refused-events/{id}/replay', undefined, first);
  await call('DELETE /v1/refused-events/{id}', undefined, second);
}

async function inbox({ runtime, call, user }) {
  const [item] = (await call('POST /v1/notifications', { scene: 'order', ...order(user) })).notifications;
  for (const path of ['', '/count', '/highlights', '/session']) await call(`GET /v1/inbox${path}`);
  for (const action of ['read', 'unread', 'archive', 'unarchive'])
    await call(`POST /v1/inbox/{id}/${action}`, undefined, item);
  await call('POST /v1/inbox/{id}/snooze', { until: new Date(runtime.now() + 86_400_000) }, item);
  await call('DELETE /v1/inbox/{id}', undefined, item);

  const wording = { title: 'News', body: 'Text', audience: { all: true }, category: 'news' };
  const announcement = await call('POST /v1/announcements', { ...wording, needAck: true, draft: true });
  await call('PATCH /v1/announcements/{id}', { title: 'More news' }, announcement);
  await call('POST /v1/announcements/{id}/publish', {}, announcement);
  await call('POST /v1/inbox/{id}/ack', undefined, announcement);
  await call('POST /v1/inbox/read-all', { category: 'news' });
  await call('GET /v1/announcements');
  await call('GET /v1/announcements/{id}', undefined, announcement);
  await call('POST /v1/announcements/{id}/withdraw', undefined, announcement);
}

async function bulk({ runtime, settle, shop, call, name }) {
  const csv = `user_id\n${userId(1)}\n`;
  await call('POST /v1/lists', csv, { headers: { 'content-type': 'text/csv' } });
  await call('POST /v1/files', { contentType: 'text/csv', size: csv.length });
  const upload = await call('POST /v1/lists/uploads', {});
  await fetch(upload.uploadUrl, { method: 'PUT', body: csv });
  await call('POST /v1/lists/{id}/complete', undefined, upload);
  await call('GET /v1/lists/{id}', undefined, shop.large.list);
  await call('GET /v1/lists/{id}/rejections', undefined, shop.large.list);

  const start = (more) => call('POST /v1/tasks', { scene: 'promo', ...order(), audience: { all: true }, ...more });
  const waiting = await start({ sendAt: new Date(runtime.now() + 86_400_000) });
  for (const order of ['pause', 'resume', 'cancel']) await call(`POST /v1/tasks/{id}/${order}`, undefined, waiting);
  const partial = await start({ audience: { users: [userId(1), `${name}-nobody`] } });
  await settle(() => shop.api.ok('GET', `/v1/tasks/${partial.id}`).then(({ status }) => status === 'partial_success'));
  for (const order of ['retry', 'recall']) await call(`POST /v1/tasks/{id}/${order}`, undefined, partial);
  await call('GET /v1/tasks');
  await call('GET /v1/tasks/{id}', undefined, shop.large.task);
  await call('GET /v1/tasks/{id}/failures', undefined, shop.large.task);
}

async function notices({ settle, shop, call, user }) {
  const read = (notice) => shop.api.ok('GET', `/v1/notices/${notice.id}`);
  const notice = await call('POST /v1/notices', { title: 'Terms', body: 'Text', audience: { users: [user] } });
  await call('POST /v1/notices/{id}/recipients', { audience: { users: [userId(1)] } }, notice);
  await settle(async () => (await read(notice)).totals.delivered === 2);
  await call('GET /v1/notices/pending', undefined, { query: `?user=${user}` });
  await call('POST /v1/notices/{id}/remind', {}, notice);
  await call('POST /v1/notices/{id}/close', undefined, notice);
  await settle(async () => (await shop.api('GET', `/v1/notices/${notice.id}/archive`)).status === 200);
  await call('GET /v1/notices/{id}/archive', undefined, notice);

  const { notice: large } = shop.large;
  await call('GET /v1/notices');
  for (const path of ['', '/recipients', '/export']) await call(`GET /v1/notices/{id}${path}`, undefined, large);
  const { id } = await call('POST /v1/notices/{id}/exports', undefined, large);
  await call('GET /v1/notices/{id}/exports/{export}', undefined, { ...large, export: id });
}
