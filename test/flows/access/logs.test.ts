import { expect, test } from 'vitest';
import { AwsError } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { send } from '../../support/scenes.ts';
import { furnishedTenant } from '../../support/world.ts';

const belfry = useBelfry({ shared: true });

test('no log line holds a secret, an address or the text of a message, even when calls fail and quote them', async () => {
  const { standIns } = belfry.runtime;
  const secrets = [];
  belfry.intercept({ service: 'secretsmanager' }, async (_, proceed) => {
    const reply = await proceed();
    secrets.push(JSON.parse(String(reply.body)).SecretString);
    return reply;
  });
  const { shop, user } = await furnishedTenant(belfry, 'canary');
  await user.socket();
  const addresses = { phone: '+12025550143', wechatOpenId: 'canary-openid', pushTokens: ['canary-device'] };
  await shop.api.ok('POST', '/v1/users', {
    users: [
      { id: 'u1', ...addresses },
      { id: 'u3', email: 'canary;' },
    ],
  });
  await shop.api.ok('PUT', '/v1/scenes/note', {
    lane: 'transactional',
    userLimit: false,
    retries: 1,
    channels: ['in_app', 'email', 'sms', 'app_push', 'mini_program'],
    templates: {
      in_app: { title: '{{ n }}' },
      email: { subject: '{{ n }}', html: '{{ n }}' },
      sms: { body: '{{ n }}', templateId: 'SMS_1', variables: { n: '{{ n }}' } },
      app_push: { body: '{{ n }}' },
      mini_program: { templateId: 'T1', variables: { thing1: '{{ n }}' } },
    },
  });
  await send(shop, 'canary text').then(belfry.idle);

  const quoting = {
    message: 'canary text to +12025550143 canary-u1@example.com',
    errmsg: 'canary-openid',
    Message: 'canary text',
  };
  for (const answer of [{ status: 400, body: quoting }, { status: 500, body: 'canary text' }, 'drop']) {
    standIns.script({}, ...Array(8).fill(answer));
    await send(shop, 'canary text').then(belfry.idle);
    standIns.reset();
    await belfry.advance(200);
  }
  // Each function in turn meets an error whose message repeats the request.
  for (const name of ['HttpSend', 'HttpAdmin', 'HttpInbox', 'Intake', 'Relay', 'Senders', 'Worker', 'Sweeper']) {
    const stop = belfry.intercept({ function: name, service: 'dynamodb' }, ({ input }) => {
      throw new AwsError('ValidationException', `canary text\n    at ${JSON.stringify(input)} canary text`);
    });
    await shop.putEvent('note', {
      to: 'u1',
      data: { n: 'canary text' },
      sendAt: belfry.time(name === 'Worker' ? 30 : 0),
    });
    await shop.api('POST', '/v1/notifications', { scene: 'note', to: 'u1', data: { n: 'canary text' } });
    await shop.api('POST', '/v1/users', { users: [{ id: 'u2', email: 'canary-new@example.com' }] });
    await user.api('GET', '/v1/inbox');
    await belfry.advance(31);
    stop();
  }

  const accounts = Object.values(standIns.demoAccounts(shop.id)).flat();
  const hidden = [
    'canary',
    '2025550143',
    shop.apiKey.split('.')[2],
    user.token.split('.')[2],
    ...secrets,
    ...accounts.flatMap((each) => Object.values(each.secrets)),
  ];
  const { logs } = belfry.runtime;
  expect(new Set(secrets).size).toBe(2);
  expect(
    new Set(logs.filter(({ level }) => level === 'error').map((line) => line.function)).size,
  ).toBeGreaterThanOrEqual(8);
  expect(new Set(shop.sent().map(({ channel }) => channel)).size).toBe(4);
  expect(
    logs.filter(({ text }) => hidden.some((value) => text.includes(value))).map(({ text }) => text.slice(0, 300)),
  ).toEqual([]);
}, 240_000);
