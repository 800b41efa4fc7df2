import { randomInt, randomUUID } from 'node:crypto';
import { basicCredentials, derive } from './credentials.ts';
import { jsonBytes, type StandIn } from './stand-in.ts';

const error = (status: number, code: number, message: string) =>
  Response.json({ error: { code, message } }, { status });

const masterSecretOf = (appKey: string) => derive('jpush secret', appKey, 24);
const accepted = (messageId: string) => Response.json({ sendno: '0', msg_id: messageId });

export function jpush(): StandIn {
  const messageIdByCid = new Map<string, string>();
  return {
    name: 'jpush',
    channel: 'app_push',
    hosts: ['api.jpush.cn'],

    demoAccount(tenant) {
      const appKey = derive('jpush', tenant, 24);
      return { settings: { appKey }, secrets: { masterSecret: masterSecretOf(appKey) } };
    },

    serve({ url, headers, body }) {
      const [account = '', masterSecret] = basicCredentials(headers);
      if (masterSecret !== masterSecretOf(account)) return error(401, 1004, 'Authen failed');
      if (url.pathname === '/v3/push/cid') {
        // As for a free app.
        const length = Math.min(Number(url.searchParams.get('count') ?? 1), 10);
        return Response.json({ cidlist: Array.from({ length }, () => `${account}-${randomUUID()}`) });
      }
      if (url.pathname !== '/v3/push') return error(404, 1001, 'Not found');
      const { cid, platform, audience, notification } = JSON.parse(body);
      const { android, ios } = notification;
      if (!platform) return error(400, 1002, 'platform is missing');
      if (cid && !cid.startsWith(`${account}-`)) return error(400, 1003, 'cid is invalid');
      if (jsonBytes(android) > 4000 || jsonBytes(ios) > 2000) return error(400, 1005, 'The notification is too large');
      const earlier = messageIdByCid.get(cid);
      if (earlier) return accepted(earlier);
      const messageId = String(randomInt(2 ** 47));
      const [to] = audience.registration_id;
      return {
        item: { to, account, subject: android.title, text: android.alert, data: android.extras, messageId },
        answer: accepted(messageId),
        onAccepted: () => cid && messageIdByCid.set(cid, messageId),
      };
    },

    refusals: {
      unavailable: () => error(503, 1030, 'Service unavailable'),
      retry: () => error(429, 2002, 'Rate limit exceeded'),
      provider_fault: () => error(403, 2003, 'The app is blocked'),
      bad_message: () => error(400, 1003, 'A parameter is invalid'),
      dead_address: () => error(400, 1011, 'No user matches this audience'),
    },
  };
}
