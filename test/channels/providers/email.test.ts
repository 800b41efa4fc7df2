import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mailbox } from '../../../lambdas/channels/email/mail.ts';
import { readSesEvent } from '../../../lambdas/channels/email/ses.ts';
import { PROVIDERS, providerNamed, useStandIns } from './rig.ts';

const rig = useStandIns();

describe.each(['ses', 'sendgrid'])('%s', (name) => {
  test('line breaks in a subject become a space', async () => {
    await rig.send(name, { content: { subject: 'Hi\r\nBcc: x@example.com', text: 'a\r\nb' } });
    expect(rig.standIns.sent).toMatchObject([{ subject: 'Hi Bcc: x@example.com', text: 'a\r\nb' }]);
  });

  test.each([
    'a@example.com\r\nBcc: b@example.com',
    'a@example.com,b@example.com',
    'A <a@example.com>',
    '张@example.com',
  ])('the address %j is refused', async (to) => {
    expect(await rig.send(name, { to })).toEqual({ kind: 'bad_message', code: 'unsendable_address' });
  });

  test.each([{ fromName: 'Shop\nBcc: x' }, { from: 'ceo@other.example <a@example.com>' }, { replyTo: 'a@b.c\nX: y' }])(
    'the setting %j is refused',
    (settings) => {
      expect(providerNamed(name).settings.safeParse({ from: 'a@example.com', ...settings }).success).toBe(false);
    },
  );

  test('domains outside ASCII go as Punycode', async () => {
    await rig.send(name, { to: 'a@bücher.example' }, rig.account(name, { settings: { from: 'b@例子.example' } }));
    expect(rig.standIns.sent).toMatchObject([{ to: 'a@xn--bcher-kva.example', from: 'b@xn--fsqu00a.example' }]);
  });

  test('only mail with an unsubscribe link has the one-click headers, and only high priority has Importance', async () => {
    await rig.send(name, { unsubscribeUrl: 'https://api.example.com/u?t=1', priority: 'urgent' });
    await rig.send(name);
    const [marked, plain] = rig.standIns.sent;
    expect(marked.headers).toMatchObject({
      'List-Unsubscribe': '<https://api.example.com/u?t=1>',
      'List-Unsubscribe-Post': 'List-Unsubscribe=One-Click',
      Importance: 'high',
    });
    expect(Object.keys(plain.headers).join()).not.toMatch(/Unsubscribe|Importance/);
  });
});

test('any display name gives one ASCII mailbox from which the name can be read back', async () => {
  await fc.assert(
    fc.property(
      fc.oneof(fc.string({ minLength: 1 }), fc.string({ unit: 'grapheme', minLength: 1, size: 'medium' })),
      (name) => {
        const [, phrase] = /^([ -~]+) <a@example\.com>$/.exec(mailbox('a@example.com', name));
        if (phrase.startsWith('"')) return JSON.parse(phrase) === name;
        const words = phrase.split(' ');
        expect(words.every((word) => word.length <= 75)).toBe(true);
        expect(words.map((word) => Buffer.from(word.slice(10, -2), 'base64').toString()).join('')).toBe(name);
      },
    ),
    { seed: 1 },
  );
});

test('SES mail names the configuration set, and its identity is the address alone', async () => {
  const account = rig.account('ses', { settings: { fromName: '茶店' } });
  await rig.send('ses', {}, account);
  expect(rig.standIns.sent).toMatchObject([
    { from: '=?UTF-8?B?6Iy25bqX?= <no-reply@shop.example.com>', headers: { 'X-SES-CONFIGURATION-SET': 'belfry' } },
  ]);
  expect(providerNamed('ses').identity(account.settings)).toBe('no-reply@shop.example.com');
});

test.each(PROVIDERS.filter(({ channel }) => channel === 'email'))('$name carries attachments', async ({ name }) => {
  await rig.send(name, { attachments: [{ filename: 'a.bin', contentType: 'a/b', bytes: Buffer.from([0, 255]) }] });
  expect(rig.standIns.sent).toMatchObject([{ attachments: [{ filename: 'a.bin', size: 2 }] }]);
});

test('an SES event about a mail with copies blames the recipient only where it clearly names them', async () => {
  const [to, cc] = ['To@example.com', 'cc@example.com'];
  await rig.send('ses', { to, content: { subject: 'Hi', text: 'Hi', cc: [cc] } });
  await rig.standIns.sendReceipt(rig.standIns.sent[0], 'delivered');
  const read = (event) =>
    readSesEvent({ mail: rig.events[0].detail.mail, ...event }).map(({ address, copy }) => [address, copy]);
  const listed = (addresses) => addresses.map((emailAddress) => ({ emailAddress }));
  const bounce = (...who) =>
    read({ eventType: 'Bounce', bounce: { bounceType: 'Permanent', bouncedRecipients: listed(who) } });
  const complaint = (...who) => read({ eventType: 'Complaint', complaint: { complainedRecipients: listed(who) } });

  expect(bounce('to@example.com', cc)).toEqual([
    [to, undefined],
    [cc, true],
  ]);
  expect(bounce('forwarded@example.net')).toEqual([]);
  expect([complaint(to), complaint(to, cc)]).toEqual([[[to, undefined]], [[cc, true]]]);
  expect(read({ eventType: 'Reject' })).toContainEqual([to, undefined]);
});

const unverified = 'Email address is not verified. The following identities failed the check in region US-EAST-1:';
test.each([
  [
    'MessageRejected',
    `${unverified} no-reply@shop.example.com`,
    { kind: 'provider_fault', code: 'sender_not_verified' },
  ],
  [
    'MessageRejected',
    `${unverified} a@example.com`,
    { kind: 'provider_fault', code: 'sandbox_recipient_not_verified', perMessage: true },
  ],
  [
    'TooManyRequestsException',
    'Daily message quota exceeded.',
    { kind: 'retry', code: 'daily_quota_exceeded', throttled: true, afterMs: 3_600_000 },
  ],
])('SES %s saying "%s" is told apart by its text', async (type, message, outcome) => {
  rig.standIns.script({}, { status: 400, body: { message }, headers: { 'x-amzn-errortype': type } });
  expect(await rig.send('ses')).toEqual(outcome);
});

test('content with both a template id and text uses the template at SendGrid and the text at SES', async () => {
  const content = { templateId: 'd-1', variables: { name: 'Li' }, subject: 'Hi', text: 'Hello' };
  for (const name of ['sendgrid', 'ses']) await rig.send(name, { content });
  expect(rig.standIns.sent.map(({ text }) => text)).toEqual(['[d-1] name: Li', 'Hello']);
});
