import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, beforeEach, vi } from 'vitest';
import { allProviders } from '../../../lambdas/channels/adapters.ts';
import { startStandIns } from '../../../local/stand-ins/server.ts';

export const PROVIDERS = await allProviders();
export const providerNamed = (name) => PROVIDERS.find((provider) => provider.name === name);

export const TEXT = `Tea & Co's <茶> *(1)!`;
export const RECEIPT_URL = 'https://api.example.com/v1/receipts/shop/sms/main?key=url-secret';

const SAMPLES = {
  email: { to: "o'test+tag@example.com", content: { subject: TEXT, text: TEXT, html: '<p>Tea &amp; Co</p>' } },
  sms: { to: '+8613800138000', content: { body: TEXT, templateId: 'SMS_1', variables: { shop: TEXT } } },
  app_push: { to: 'device-token-1', content: { title: TEXT, body: TEXT, link: '/orders/1', data: { order: '1' } } },
  mini_program: { to: 'openid-1', content: { templateId: 'tpl-1', variables: { thing1: TEXT }, page: 'pages/a' } },
};

export function messageFor(name, changes = {}) {
  const sample = SAMPLES[providerNamed(name).channel];
  return {
    ...sample,
    priority: 'normal',
    notificationId: 'n_1',
    reference: 'ref_1-A',
    receiptUrl: RECEIPT_URL,
    ...changes,
  };
}

/** Runs the stand-ins around a test file, and turns every provider call towards them. */
export function useStandIns() {
  const realFetch = fetch;
  const rig = {
    standIns: undefined,
    /** What SES put on the bus. */
    events: [],
    /** What providers asked of `fetch`. */
    calls: [],

    pointAt(url) {
      vi.stubEnv('AWS_ENDPOINT_URL_SESV2', `${url}/email.amazonaws.com`);
      vi.stubEnv('AWS_ENDPOINT_URL_SNS', `${url}/sns.amazonaws.com`);
      vi.stubGlobal('fetch', (target, init) => {
        if (new URL(target.url ?? target).hostname === '127.0.0.1') return realFetch(target, init);
        rig.calls.push({ url: new URL(target), ...init });
        return realFetch(`${url}/${target.replace('https://', '')}`, init);
      });
    },

    /** A demo account, read as the API reads it, with no token cached. */
    account(name, { tenant = 'shop', settings = {}, secrets = {} } = {}) {
      const provider = providerNamed(name);
      const demo = rig.standIns.demoAccounts(tenant)[provider.channel].find((entry) => entry.provider === name);
      return {
        cacheKey: randomUUID(),
        settings: provider.settings.parse({ ...demo.settings, ...settings }),
        secrets: provider.secrets.parse({ ...demo.secrets, ...secrets }),
      };
    },

    send: (name, changes = {}, account = rig.account(name)) =>
      providerNamed(name).send(account, messageFor(name, changes)),

    /** Gives the request that `act` makes to a loopback origin, as the receipt route would pass it on. */
    async capture(act) {
      let call: unknown;
      const server = createServer(async (request, response) => {
        const { method, url, headers } = request;
        call = { method, url: origin + url, headers: new Headers(headers), body: await buffer(request) };
        response.end('{}');
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const origin = `http://127.0.0.1:${server.address().port}`;
      await act(origin).finally(() => server.close());
      return call;
    },

    /** Sends a message and has the stand-in report on it. */
    async webhook(name, kind, changes = {}) {
      const call = await rig.capture(async (origin) => {
        const receiptUrl = `${origin}/v1/receipts/shop/channel/main?key=url-secret`;
        await rig.send(name, { ...changes, receiptUrl });
        await rig.standIns.sendReceipt(rig.standIns.sent.at(-1), kind, receiptUrl);
      });
      return { call, messageId: rig.standIns.sent.at(-1).messageId };
    },
  };

  beforeAll(async () => {
    rig.standIns = await startStandIns({ putEvent: (event) => rig.events.push(event) });
  });
  beforeEach(() => {
    vi.stubEnv('no_proxy', '127.0.0.1');
    vi.stubEnv('AWS_PROFILE', undefined);
    vi.stubEnv('AWS_REGION', 'us-east-1');
    vi.stubEnv('AWS_ACCESS_KEY_ID', 'dummy');
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'dummy');
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
    vi.stubEnv('AWS_IGNORE_CONFIGURED_ENDPOINT_URLS', 'false');
    vi.stubEnv('SES_CONFIGURATION_SET', 'belfry');
    rig.pointAt(rig.standIns.url);
  });
  afterEach(() => {
    vi.restoreAllMocks();
    rig.standIns.reset();
    for (const list of [rig.standIns.sent, rig.standIns.refused, rig.events, rig.calls]) list.length = 0;
  });
  afterAll(async () => {
    await rig.standIns.close();
    vi.unstubAllEnvs();
    vi.unstubAllGlobals();
  });
  return rig;
}
