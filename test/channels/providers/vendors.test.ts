import { createPublicKey } from 'node:crypto';
import { createRequire } from 'node:module';
import { decodeJwt, jwtVerify } from 'jose';
import { describe, expect, test } from 'vitest';
import { authorization, canonicalQuery } from '../../../lambdas/channels/sms/aliyun.ts';
import { messageFor, providerNamed, RECEIPT_URL, TEXT, useStandIns } from './rig.ts';

const require = createRequire(import.meta.url);
const rig = useStandIns();

/** The stand-in's record of our request and of the vendor's, less what differs by nature. */
const bothSends = () => rig.standIns.sent.map(({ at, messageId, ...item }) => item);

describe('Twilio', () => {
  const twilio = require('twilio');
  const receive = (authToken, url, fields, signature) =>
    providerNamed('twilio').receive(
      { secrets: { authToken } },
      {
        url,
        headers: new Headers({ 'x-twilio-signature': signature }),
        body: Buffer.from(`${new URLSearchParams(fields)}`),
      },
    );

  test("the SDK's request and ours are taken alike", async () => {
    const { settings, secrets } = rig.account('twilio');
    const client = twilio(settings.accountSid, secrets.authToken);
    client.api.baseUrl = `${rig.standIns.url}/api.twilio.com`;
    const statusCallback = `${RECEIPT_URL}&reference=ref_1-A`;
    await client.messages.create({ to: messageFor('twilio').to, from: settings.from, body: TEXT, statusCallback });
    await rig.send('twilio');
    const [theirs, ours] = bothSends();
    expect(ours).toEqual(theirs);
  });

  test('the published signature is accepted', () => {
    const caller = '+14158675309';
    const fields = { To: '+18005551212', CallSid: 'CA1234567890ABCDE', Caller: caller, From: caller, Digits: '1234' };
    const url = 'https://mycompany.com/myapp.php?foo=1&bar=2';
    expect(receive('12345', url, fields, 'RSOYDt4T1cUTdK1PDd93/VVr8B8=')).toBeDefined();
  });

  test.each([RECEIPT_URL, RECEIPT_URL.replace('.com/', '.com:443/')])(
    'a reply that the SDK signs for %s is read',
    (url) => {
      const read = (Body) => {
        const fields = { SmsStatus: 'received', From: '+12025550143', Body, city: '杭州 & +' };
        return receive('token', RECEIPT_URL, fields, twilio.getExpectedTwilioSignature('token', url, fields)).receipts;
      };
      expect(read(' Stop\n')).toMatchObject([{ kind: 'no_consent', address: '+12025550143' }]);
      expect(read("Don't stop")).toEqual([]);
    },
  );
});

describe('SendGrid', () => {
  test.each([messageFor('sendgrid').content, { templateId: 'd-1', variables: { shop: '茶店' } }])(
    'the SDK builds the same request as ours for %j',
    async (content) => {
      const account = rig.account('sendgrid', { settings: { fromName: '茶, Inc.', replyTo: 'help@example.com' } });
      const { Mail } = require('@sendgrid/helpers').classes;
      const { variables, ...written } = content;
      const theirs = Mail.create({
        ...written,
        ...(variables && { dynamicTemplateData: variables }),
        personalizations: [{ to: messageFor('sendgrid').to, customArgs: { reference: 'ref_1-A' } }],
        from: { email: account.settings.from, name: '茶, Inc.' },
        replyTo: 'help@example.com',
        headers: { Importance: 'high' },
      });
      await rig.send('sendgrid', { content, priority: 'high' }, account);
      expect(JSON.parse(rig.calls[0].body)).toEqual(JSON.parse(JSON.stringify(theirs)));
    },
  );

  test("the SDK's own send and ours are taken alike", async () => {
    const { settings, secrets } = rig.account('sendgrid');
    const mail = new (require('@sendgrid/mail').MailService)();
    mail.setApiKey(secrets.apiKey);
    mail.client.setDefaultRequest('baseUrl', `${rig.standIns.url}/api.sendgrid.com/`);
    const { to, content, reference } = messageFor('sendgrid');
    await mail.send({ to, from: settings.from, ...content, customArgs: { reference } });
    await rig.send('sendgrid');
    const [theirs, ours] = bothSends();
    expect(ours).toEqual(theirs);
  });

  test("the SDK's verifier accepts the stand-in's receipts", async () => {
    const { EventWebhook, EventWebhookHeader: header } = require('@sendgrid/eventwebhook');
    const { body, headers } = (await rig.webhook('sendgrid', 'delivered')).call;
    const verifier = new EventWebhook();
    const key = verifier.convertPublicKeyToECDSA(rig.account('sendgrid').settings.webhookKey);
    expect(verifier.verifySignature(key, body, headers.get(header.SIGNATURE()), headers.get(header.TIMESTAMP()))).toBe(
      true,
    );
  });
});

describe('Aliyun', () => {
  test('the published request gets the published signature', () => {
    const query = canonicalQuery({
      RegionId: 'cn-shanghai',
      ImageId: 'win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd',
    });
    const headers = {
      host: 'ecs.cn-shanghai.aliyuncs.com',
      'x-acs-action': 'RunInstances',
      'x-acs-version': '2014-05-26',
      'x-acs-date': '2023-10-26T10:22:32Z',
      'x-acs-signature-nonce': '3156853299f313e23d1673dc12e1703d',
      'x-acs-content-sha256': 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',
    };
    expect(authorization('id', 'YourAccessKeySecret', query, headers)).toMatch(
      /Signature=06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0$/,
    );
  });

  test("the SDK's request has our query, and our signer gives it the SDK's signature", async () => {
    const { default: Client, SendSmsRequest } = require('@alicloud/dysmsapi20170525');
    const { settings, secrets } = rig.account('aliyun');
    const theirs = await rig.capture((origin) =>
      new Client({ ...settings, ...secrets, endpoint: new URL(origin).host, protocol: 'http' }).sendSms(
        new SendSmsRequest({
          phoneNumbers: '8613800138000',
          signName: 'shop',
          templateCode: 'SMS_1',
          templateParam: JSON.stringify({ shop: TEXT }),
          outId: 'ref_1-A',
        }),
      ),
    );
    await rig.send('aliyun');
    const ours = rig.calls[0];
    expect(Object.fromEntries(ours.url.searchParams)).toEqual(Object.fromEntries(new URL(theirs.url).searchParams));
    for (const name of ['x-acs-action', 'x-acs-version']) expect(ours.headers[name]).toBe(theirs.headers.get(name));

    const signature = theirs.headers.get('authorization');
    const names = /SignedHeaders=([^,]+)/.exec(signature)[1].split(';');
    const signed = Object.fromEntries(names.map((name) => [name, theirs.headers.get(name)]));
    expect(authorization(settings.accessKeyId, secrets.accessKeySecret, ours.url.search.slice(1), signed)).toBe(
      signature,
    );
  });
});

test("Google's library asks for a token as we do, and the stand-in grants it", async () => {
  const { JWT, gaxios } = require('google-auth-library');
  const { settings, secrets } = rig.account('fcm');
  const transporter = new gaxios.Gaxios({
    fetchImplementation: (url, { method, body }) => fetch(String(url), { method, body }),
  });
  const scopes = ['https://www.googleapis.com/auth/firebase.messaging'];
  const { token } = await new JWT({
    email: settings.clientEmail,
    key: secrets.privateKey,
    scopes,
    transporter,
  }).getAccessToken();
  await rig.send('fcm');

  const [theirs, ours] = rig.calls.map(({ url, body }) => ({
    url: url.href,
    ...Object.fromEntries(new URLSearchParams(body)),
  }));
  expect({ ...ours, assertion: '' }).toEqual({ ...theirs, assertion: '' });
  const lifetime = ({ iat, exp, ...claims }) => ({ ...claims, seconds: exp - iat });
  const { payload } = await jwtVerify(ours.assertion, createPublicKey(secrets.privateKey));
  expect(lifetime(payload)).toEqual(lifetime(decodeJwt(theirs.assertion)));
  expect(rig.calls[2].headers.authorization).toBe(`Bearer ${token}`);
});

test("JPush's builder makes the same payload as ours", async () => {
  const { JPushAsync: JPush } = require('jpush-async');
  const extras = { order: '1', link: '/orders/1', notificationId: 'n_1' };
  const theirs = JPush.buildClient('a'.repeat(24), 'b'.repeat(24))
    .push()
    .setPlatform('android', 'ios')
    .setAudience(JPush.registration_id('device-token-1'))
    .setNotification(
      JPush.android(TEXT, TEXT, null, extras, 1),
      JPush.ios({ title: TEXT, body: TEXT }, 'default', null, null, extras),
    )
    .setOptions(null, null, null, true)
    .toJSON();
  await rig.send('jpush', { priority: 'high' });
  // The builder makes up a number that JPush only echoes.
  delete theirs.options.sendno;
  // It is older than HarmonyOS.
  theirs.platform.push('hmos');
  theirs.notification.hmos = expect.any(Object);
  expect(JSON.parse(rig.calls[0].body)).toEqual(theirs);
});
