import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cutToFit } from '../../../lambdas/channels/providers/fit.ts';
import { providerNamed, useStandIns } from './rig.ts';

const rig = useStandIns();

describe.each(['jpush', 'fcm'])('%s', (name) => {
  test.each(['通知', '👩‍🔧', '"\n'])(
    'a body of %j 1,600 times is cut to fit, with no character split',
    async (unit) => {
      const content = { title: 'Order', body: unit.repeat(1600), link: '/orders/1' };
      expect(await rig.send(name, { content })).toMatchObject({ kind: 'sent' });
      const [{ subject, text, data }] = rig.standIns.sent;
      expect(text).toMatch(new RegExp(`^(${unit}){150,}[通"]?…$`, 'u'));
      expect({ subject, data }).toEqual({ subject: 'Order', data: { link: '/orders/1', notificationId: 'n_1' } });
    },
  );

  test("a template's own data cannot replace the notification's id", async () => {
    await rig.send(name, { content: { body: 'Paid', data: { notificationId: 'mine', order: '1' } } });
    expect(rig.standIns.sent[0].data).toEqual({ notificationId: 'n_1', order: '1' });
  });

  test('a huge title gives way to the body', async () => {
    await rig.send(name, { content: { title: '题'.repeat(2000), body: 'Paid' } });
    expect(rig.standIns.sent).toMatchObject([{ subject: `${'题'.repeat(84)}…`, text: 'Paid' }]);
  });

  test('data that cannot fit is refused, not cut', async () => {
    const content = { body: 'Paid', data: { cart: 'x'.repeat(5000) } };
    expect(await rig.send(name, { content })).toEqual({ kind: 'bad_message', code: 'push_data_too_large' });
  });
});

test('any text is cut to the longest run of whole characters that fits', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme', size: 'medium' }), fc.integer({ min: 3, max: 120 }), (text, bytes) => {
      const fits = (candidate) => Buffer.byteLength(candidate) <= bytes;
      const cuts = [...new Intl.Segmenter().segment(text)].map(({ index }) => `${text.slice(0, index)}…`);
      expect(cutToFit(text, fits)).toBe([...cuts, text].findLast(fits));
    }),
    { seed: 1 },
  );
});

test('FCM retires an UNREGISTERED token whatever the text, and keeps one that met a 503', async () => {
  rig.standIns.script({ to: 'tok-gone' }, 'dead_address');
  rig.standIns.script({ to: 'tok-busy' }, 'unavailable');
  const kinds = [];
  for (const to of ['tok-ok', 'tok-gone', 'tok-busy', 'tok-busy']) kinds.push((await rig.send('fcm', { to })).kind);
  expect(kinds).toEqual(['sent', 'dead_address', 'retry', 'sent']);
});

const invalid = (field) => ({ status: 'INVALID_ARGUMENT', details: [{ fieldViolations: [{ field }] }] });
test.each([
  [404, { status: 'NOT_FOUND' }, { kind: 'provider_fault' }],
  [403, { details: [{ errorCode: 'SENDER_ID_MISMATCH' }] }, { kind: 'provider_fault', perMessage: true }],
  [400, invalid('message.android.ttl'), { kind: 'bad_message' }],
  [400, invalid('message.token'), { kind: 'dead_address' }],
  [429, { details: [{ errorCode: 'QUOTA_EXCEEDED' }] }, { kind: 'retry', afterMs: 60_000 }],
])('FCM %i %j is %j', async (status, error, outcome) => {
  rig.standIns.script({}, { status, body: { error } });
  expect(await rig.send('fcm')).toMatchObject(outcome);
});

test('FCM refuses a data key that it reserves', async () => {
  const content = { body: 'Paid', data: { from: 'shop' } };
  expect(await rig.send('fcm', { content })).toEqual({ kind: 'bad_message', code: 'reserved_data_key' });
});

test('an FCM key copied with its line breaks still escaped works', async () => {
  const privateKey = JSON.stringify(rig.account('fcm').secrets.privateKey).slice(1, -1);
  expect(await rig.send('fcm', {}, rig.account('fcm', { secrets: { privateKey } }))).toMatchObject({ kind: 'sent' });
});

test('a JPush send repeated with its ticket after a lost answer pushes once', async () => {
  const account = rig.account('jpush');
  const { ticket } = await providerNamed('jpush').reserve(account);
  rig.standIns.script({}, 'drop');
  expect(await rig.send('jpush', { ticket }, account)).toMatchObject({ kind: 'unknown' });
  const { messageId } = await rig.send('jpush', { ticket }, account);
  expect(rig.standIns.sent).toMatchObject([{ messageId }]);
});

test('250 JPush tickets reserved at once all differ, and take one call for every ten', async () => {
  const account = rig.account('jpush');
  const reserved = await Promise.all(Array.from({ length: 250 }, () => providerNamed('jpush').reserve(account)));
  expect(new Set(reserved.map(({ ticket }) => ticket)).size).toBe(250);
  expect(rig.calls).toHaveLength(25);
});

test("JPush's default rate, with its calls for tickets, stays within the free plan's 600", async () => {
  const [jpush, account] = [providerNamed('jpush'), rig.account('jpush')];
  for (let count = 0; count < jpush.perMinute; count++) await jpush.reserve(account);
  expect(jpush.perMinute + rig.calls.length).toBeLessThanOrEqual(600);
});

test.each([
  ['transactional', undefined, 'MARKETING'],
  ['transactional', 'EXPRESS', 'EXPRESS'],
  ['marketing', 'EXPRESS', 'MARKETING'],
])('a %s push with the hmosCategory %s reaches HarmonyOS as %s', async (lane, hmosCategory, category) => {
  await rig.send('jpush', { lane, content: { body: 'Paid' } }, rig.account('jpush', { settings: { hmosCategory } }));
  expect(JSON.parse(rig.calls[0].body)).toMatchObject({
    platform: ['android', 'ios', 'hmos'],
    notification: { hmos: { alert: 'Paid', category, intent: { url: 'action.system.home' } } },
  });
});

test('reserving while JPush is down gives a retry, and works once it is back', async () => {
  const account = rig.account('jpush');
  rig.standIns.setProviderMode('jpush', { mode: 'down' });
  expect(await providerNamed('jpush').reserve(account)).toMatchObject({ kind: 'retry' });
  rig.standIns.reset();
  expect(await providerNamed('jpush').reserve(account)).toHaveProperty('ticket');
});
