import { hash, randomInt } from 'node:crypto';
import { accessTokens, derive } from './credentials.ts';
import { describeTemplate, type SentItem, type StandIn, type StandInReceiptKind } from './stand-in.ts';

const error = (errcode: number, errmsg: string) => Response.json({ errcode, errmsg });

const secretsOf = (appId: string) => ({
  appSecret: derive('wechat secret', appId),
  pushToken: derive('wechat push', appId),
});

const LONGEST: Record<string, number> = { thing: 20, character_string: 32, number: 32, phrase: 5, name: 20 };

function breaksRules([field, value]: [string, string]): boolean {
  return !value || /\p{Cc}/u.test(value) || [...value].length > (LONGEST[field.replace(/\d+$/, '')] ?? 64);
}

function eventFor({ templateId: TemplateId, messageId: MsgID }: SentItem, kind: StandInReceiptKind) {
  const events: Partial<Record<StandInReceiptKind, object>> = {
    delivered: { Event: 'subscribe_msg_sent_event', List: { TemplateId, MsgID, ErrorCode: '0' } },
    failed: { Event: 'subscribe_msg_sent_event', List: { TemplateId, MsgID, ErrorCode: '20001' } },
    stop: { Event: 'subscribe_msg_change_event', List: [{ TemplateId, SubscribeStatusString: 'reject' }] },
    start: { Event: 'subscribe_msg_popup_event', List: [{ TemplateId, SubscribeStatusString: 'accept' }] },
  };
  return events[kind];
}

export function wechat(): StandIn {
  const tokens = accessTokens('wechat');
  return {
    name: 'wechat',
    channel: 'mini_program',
    hosts: ['api.weixin.qq.com'],
    revokeTokens: tokens.revoke,

    demoAccount(tenant) {
      const appId = `wx${derive('wechat', tenant, 16)}`;
      return { settings: { appId }, secrets: secretsOf(appId) };
    },

    serve({ url, body }) {
      const request = JSON.parse(body);
      if (url.pathname === '/cgi-bin/stable_token') {
        if (request.grant_type !== 'client_credential') return error(40002, 'invalid grant_type');
        if (request.secret !== secretsOf(request.appid).appSecret) return error(40125, 'invalid appsecret');
        if (request.force_refresh) tokens.revoke();
        return Response.json({ access_token: tokens.issue(request.appid), expires_in: 7200 });
      }
      if (url.pathname !== '/cgi-bin/message/subscribe/send') return error(40066, 'invalid url');
      const account = tokens.accountOf(url.searchParams.get('access_token') ?? '');
      if (!account) return error(40001, 'invalid credential, access_token is invalid or not latest');
      const { touser: to, template_id: templateId, page } = request;
      if (!to) return error(40003, 'invalid openid');
      if (!templateId) return error(40037, 'invalid template_id');
      const data: Record<string, { value: string }> = request.data;
      const fields = Object.entries(data).map(([field, { value }]): [string, string] => [field, value]);
      const broken = fields.find(breaksRules);
      if (broken) return error(47003, `argument invalid! data.${broken[0]}.value invalid`);
      const variables = Object.fromEntries(fields);
      // Odd and past 2^53, and sent as a bare number, so that a reader that rounds it is found out.
      const messageId = String(2n ** 61n + 2n * BigInt(randomInt(2 ** 47)) + 1n);
      return {
        item: { to, account, text: describeTemplate(templateId, variables), templateId, variables, page, messageId },
        answer: new Response(`{"errcode":0,"errmsg":"ok","msgid":${messageId}}`),
      };
    },

    refusals: {
      unavailable: () => new Response('Service Unavailable', { status: 503 }),
      retry: () => error(45011, 'api minute-quota reach limit'),
      recipient_limit: () => error(43108, 'concurrent sends to one user'),
      provider_fault: () => error(43107, 'subscribe messages are banned'),
      bad_message: () => error(47003, 'argument invalid!'),
      no_consent: () => error(43101, 'user refuse to accept the msg'),
    },

    receipt(item, kind, receiptUrl) {
      const event = eventFor(item, kind);
      if (!event) return undefined;
      const [timestamp, nonce] = [String(Math.floor(Date.now() / 1000)), String(randomInt(2 ** 31))];
      const signature = hash('sha1', [secretsOf(item.account ?? '').pushToken, timestamp, nonce].sort().join(''));
      const body = JSON.stringify({ FromUserName: item.to, CreateTime: timestamp, MsgType: 'event', ...event });
      return new Request(`${receiptUrl}&${new URLSearchParams({ signature, timestamp, nonce })}`, {
        method: 'POST',
        body,
      });
    },
  };
}
