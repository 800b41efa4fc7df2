import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { synthesize } from '../lib/synthesize.ts';
import { useBelfry } from '../support/belfry.ts';

const belfry = useBelfry({
  /** Runs the template of a stack with email alone, on the bundles of the default one. */
  editTemplate(template) {
    const bundled = template.Resources;
    template.Resources = synthesize({ belfry: { channels: ['email'] } }).json.Resources;
    for (const [id, { Type, Properties }] of Object.entries(template.Resources)) {
      if (Type === 'AWS::Lambda::Function') Properties.Code = bundled[id].Properties.Code;
    }
  },
});

test.each(['transactional', 'marketing'])(
  'a %s chain skips a channel that is not deployed, and goes on',
  async (lane) => {
    const templates = { sms: { body: 'Hello' }, email: { subject: 'Hello', text: 'Hello' } };
    const shop = await belfry.tenant({
      users: [{ id: 'ann', email: 'ann@example.com', phone: '+12025550101' }],
      scenes: { hello: { lane, channels: [['sms', 'email']], templates } },
    });
    await shop.putEvent('hello', { to: 'ann' });
    await belfry.idle();
    const [{ deliveries }] = (await shop.api.ok('GET', '/v1/notifications?user=ann')).items;
    expect(deliveries).toMatchObject([{ status: 'skipped', reason: 'channel_off' }, { status: 'sent' }]);
    expect(shop.sent()).toMatchObject([{ channel: 'email' }]);
  },
);

test("a lane's backlog lists only the queues that exist", async () => {
  const [{ backlog }] = (await belfry.operator('*').ok('GET', '/v1/lanes')).items;
  expect(backlog.queues.map(({ name }) => name)).toEqual(['intake', 'transactional-work', 'transactional-email']);
});

test("the deploy guide's calls create a tenant and send its first email", async () => {
  const guide = readFileSync('docs/deploy.md', 'utf8');
  const { apiKey } = await belfry.operator().ok('POST', '/v1/tenants', /\/v1\/tenants".* -d '(.*)'/.exec(guide)[1]);
  for (const [, method, path, body] of guide.matchAll(/^call (\w+) (\S+) '(.*)'$/gm)) {
    await belfry.as(apiKey).ok(method, path, body);
  }
  await belfry.idle();
  expect(belfry.runtime.standIns.sent.at(-1)).toMatchObject({
    provider: 'ses',
    to: 'you@example.com',
    text: 'It works.',
  });
});
