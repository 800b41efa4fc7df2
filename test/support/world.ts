import { letter, note } from './scenes.ts';

/**
 * A tenant that has one of everything, with `mark` in every text and address that is its own.
 * `ids` has whatever a path can name, by parameter.
 */
export async function furnishedTenant(belfry, mark: string) {
  const { standIns } = belfry.runtime;
  const text = `${mark} text`;
  const users = ['u1', 'u2'].map((id) => ({
    id,
    email: `${mark}-${id}@example.com`,
    phone: '+12025550143',
    attributes: { note: text },
  }));
  const shop = await belfry.tenant({
    name: text,
    statusEvents: true,
    users,
    scenes: { note: letter({ retries: 0 }), [mark]: note() },
  });
  const { ok } = shop.api;
  const message = { scene: 'note', bizId: 'b1', data: { n: text } };
  const wording = { title: text, body: text, audience: { all: true } };

  standIns.setMode('email', { mode: 'down' });
  const { notifications } = await ok('POST', '/v1/notifications', { ...message, to: ['u1', 'u2'] });
  await belfry.idle();
  standIns.reset();
  await shop.putEvent('note', { to: 'stranger', data: { n: text } });
  await ok('POST', '/v1/topics/staff/subscribe', { users: ['u1'] });
  await ok('POST', '/v1/suppressions', { channel: 'email', address: `${mark}-gone@example.com` });
  const made = await Promise.all([
    ok('POST', '/v1/notices', { ...wording, channels: ['email'] }),
    ok('POST', '/v1/notices', wording),
    ok('POST', '/v1/announcements', wording),
    ok('POST', '/v1/announcements', { ...wording, draft: true }),
    ok('POST', '/v1/tasks', { ...message, bizId: 'b2', audience: { users: ['u1', 'stranger'] } }),
    ok('POST', '/v1/tasks', { ...message, bizId: 'b3', audience: { topic: 'staff' }, cron: '0 8 1 1 *' }),
    ok('POST', '/v1/lists', `user_id,email,n\nu1,${mark}-list@example.com,${text}\n,,${text}\n`, {
      'content-type': 'text/csv',
    }),
    ok('POST', '/v1/keys', { name: mark }),
    ok('POST', '/v1/failures/retry', { to: belfry.time(-3600) }),
  ]);
  const [{ version }] = await Promise.all([
    ok('GET', `/v1/scenes/${mark}`),
    ok('PUT', `/v1/layouts/${mark}`, { html: `${text} {{ content }}` }),
    ok('PUT', `/v1/partials/${mark}`, { source: text }),
  ]);
  await belfry.advance(61);
  const [open, closed] = made;
  const exported = await ok('POST', `/v1/notices/${open.id}/exports`);
  await ok('POST', `/v1/notices/${closed.id}/close`);
  await belfry.advance(61);

  const user = await shop.asUser('u1');
  const { items: refused } = await ok('GET', '/v1/refused-events');
  const own = [...notifications, ...made, ...refused, ...(await user.inbox())].map(({ id }) => id);
  const ids = {
    id: [...new Set([...own, shop.id])],
    export: [exported.id],
    code: [mark],
    version: [version],
    name: [mark],
    topic: ['staff'],
    channel: ['email'],
    lane: ['system'],
    owner: [shop.id],
    account: ['sendgrid'],
    provider: ['ses'],
  };
  return { shop, user, ids };
}

/** Every way to fill a route's path from `ids`. */
export function pathsOf({ path }, ids): string[] {
  const [parameter, name] = /\{(\w+)\}/.exec(path) ?? [];
  if (!parameter) return [path];
  if (!ids[name]) throw new Error(`furnishedTenant has no value for ${parameter} in ${path}`);
  return ids[name].flatMap((value) => pathsOf({ path: path.replace(parameter, value) }, ids));
}
