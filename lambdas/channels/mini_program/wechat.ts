import * as z from 'zod';
import { pasted, secretText } from '../providers/credentials.ts';
import { accessToken, tokenSender } from '../providers/grants.ts';
import { callProvider, jsonRequest } from '../providers/network.ts';
import { cannotCarry, type ErrorCodes, refusal } from '../providers/outcomes.ts';
import type { Account, Provider } from '../providers/provider.ts';
import { receivePush } from './wechat-events.ts';
import { templateData } from './wechat-fields.ts';

const API = 'https://api.weixin.qq.com/cgi-bin';

const settings = z.strictObject({
  appId: pasted(/^wx[0-9a-f]{16}$/, 'wx and 16 hex digits'),
  state: z.enum(['formal', 'trial', 'developer']).default('formal'),
  lang: z.enum(['zh_CN', 'zh_HK', 'zh_TW', 'en_US']).default('zh_CN'),
});
const secrets = z.strictObject({
  appSecret: secretText,
  pushToken: secretText.optional(),
  encodingAesKey: pasted(/^[A-Za-z0-9]{43}$/, '43 letters and digits').optional(),
});
type WeChatAccount = Account<z.infer<typeof settings>, z.infer<typeof secrets>>;

const BUSY = [-1];
const THROTTLED = [45009, 45011];
const TOKEN_REJECTED = ['40001', '40014', '42001'];
const CODES: ErrorCodes = {
  retry: [...BUSY, ...TOKEN_REJECTED],
  throttled: THROTTLED,
  recipientLimit: [43108],
  providerFault: [40013, 40164, 43107, 48001],
  cannotCarry: [40037],
  // 40003 is a bad openid, but under a wrong appId every openid is one, so it suppresses nothing.
  badMessage: [40003, 41030, 45168, 47003],
  noConsent: [43101],
};

// Every caller gets the same stable token. `force_refresh` is never set: it would revoke the one that others hold.
async function askForToken({ settings, secrets }: WeChatAccount) {
  const body = { grant_type: 'client_credential', appid: settings.appId, secret: secrets.appSecret };
  const answer = await callProvider(`${API}/stable_token`, jsonRequest(body));
  if ('kind' in answer) return answer;
  return (
    accessToken(answer.json) ?? refusal({ retry: BUSY, throttled: THROTTLED }, answer.json?.errcode, answer.status)
  );
}

const withToken = tokenSender(askForToken, TOKEN_REJECTED);

export const wechat: Provider<'mini_program', WeChatAccount['settings'], WeChatAccount['secrets']> = {
  name: 'wechat',
  channel: 'mini_program',
  settings,
  secrets,
  // 10 million a day.
  perMinute: 6900,
  receiptsByMessageId: true,

  async send(account, { to, content: { templateId, variables = {}, page } }) {
    if (!templateId) return cannotCarry('missing_template_id');
    const fields = templateData(variables);
    if ('kind' in fields) return fields;
    const request = jsonRequest({
      touser: to,
      template_id: templateId,
      page: page || undefined,
      data: fields.data,
      miniprogram_state: account.settings.state,
      lang: account.settings.lang,
    });
    return withToken(account, async (token) => {
      const url = `${API}/message/subscribe/send?access_token=${encodeURIComponent(token)}`;
      const answer = await callProvider(url, request);
      if ('kind' in answer) return answer;
      if (answer.json?.errcode === 0) return { kind: 'sent', messageId: answer.json.msgid?.toString() };
      return refusal(CODES, answer.json?.errcode, answer.status);
    });
  },

  receive: ({ settings, secrets }, call) => receivePush({ ...secrets, appId: settings.appId }, call),
};
