import * as z from 'zod';
import { pasted, secretText } from '../providers/credentials.ts';
import { secondsToLive } from '../providers/fit.ts';
import { type Grant, grantCache } from '../providers/grants.ts';
import { type Answer, basicAuth, callProvider, jsonRequest, waitSeconds } from '../providers/network.ts';
import { type ErrorCodes, refusal } from '../providers/outcomes.ts';
import type { Account, Provider } from '../providers/provider.ts';
import type { Push } from './payload.ts';
import { fitPush, PUSH_TOO_LARGE } from './payload.ts';

const PUSH_URL = 'https://api.jpush.cn/v3/push';

/** The limit for iOS. Android's is higher, but a registration id does not tell which it is. */
const MAX_BYTES = 2000;

const settings = z.strictObject({
  appKey: pasted(/^[A-Za-z0-9]{24}$/, '24 letters and digits'),
  apnsProduction: z.boolean().default(true),
  hmosCategory: pasted(/^[A-Z_]{1,32}$/, 'a HarmonyOS message category, such as EXPRESS').optional(),
});
const secrets = z.strictObject({ masterSecret: secretText });
type JPushAccount = Account<z.infer<typeof settings>, z.infer<typeof secrets>>;

const CODES: ErrorCodes = {
  retry: [1000, 1030],
  throttled: [2002],
  providerFault: [1004, 1008, 2003, 2004, 2005, 2006, 2007],
  badMessage: [1002, 1003, 1005, 1009],
  deadAddress: [1011],
};

const ANDROID_PRIORITY = { low: -1, normal: 0, high: 1, urgent: 2 };

const credentials = (account: JPushAccount) => basicAuth(account.settings.appKey, account.secrets.masterSecret);

const failure = ({ json, status, headers }: Answer) =>
  waitSeconds(refusal(CODES, json?.error?.code, status), status === 429 ? headers.get('x-rate-limit-reset') : 0);

// Asked for by the hundred, since each call counts against the rate limit, though a free app is given only ten. A cid
// lasts a day and retries need most of that, so unused ones are soon dropped.
const cidsFor = grantCache(async (account: JPushAccount) => {
  const answer = await callProvider(`${PUSH_URL}/cid?count=100`, { method: 'GET', headers: credentials(account) });
  if ('kind' in answer) return answer;
  const cids = z.array(z.string().min(1)).min(1).safeParse(answer.json?.cidlist).data;
  return cids ? { value: cids, until: Date.now() + 600_000 } : failure(answer);
});

const forIos = ({ title, body, data }: Push) => ({ ios: { alert: { title, body }, sound: 'default', extras: data } });

/** HarmonyOS needs a category. Any but MARKETING must be granted to the app, and may not be used for marketing. */
const forHarmony = ({ title, body, data }: Push, category = 'MARKETING') => ({
  hmos: { alert: body, title, category, intent: { url: 'action.system.home' }, extras: data },
});

export const jpush: Provider<'app_push', JPushAccount['settings'], JPushAccount['secrets']> = {
  name: 'jpush',
  channel: 'app_push',
  settings,
  secrets,
  // The free plan's 600 calls, less one for the cids of every ten pushes.
  perMinute: 540,

  async reserve(account) {
    for (let spent: Grant<string[]> | undefined; ; ) {
      const cids = await cidsFor(account, spent);
      if ('kind' in cids) return cids;
      const ticket = cids.value.pop();
      if (ticket) return { ticket };
      spent = cids;
    }
  },

  async send(account, message) {
    const { to, priority, lane, ticket, expiresAt } = message;
    const push = fitPush(message, MAX_BYTES, forIos);
    if (!push) return PUSH_TOO_LARGE;
    const android = { alert: push.body, title: push.title, priority: ANDROID_PRIORITY[priority], extras: push.data };
    const category = lane === 'marketing' ? undefined : account.settings.hmosCategory;
    const body = {
      cid: ticket,
      platform: ['android', 'ios', 'hmos'],
      audience: { registration_id: [to] },
      notification: { android, ...forIos(push), ...forHarmony(push, category) },
      options: { apns_production: account.settings.apnsProduction, time_to_live: secondsToLive(expiresAt, 864_000) },
    };
    const answer = await callProvider(PUSH_URL, jsonRequest(body, credentials(account)));
    if ('kind' in answer) return answer;
    return answer.ok && answer.json?.msg_id ? { kind: 'sent', messageId: String(answer.json.msg_id) } : failure(answer);
  },
};
