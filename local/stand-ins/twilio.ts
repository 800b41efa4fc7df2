import { createHmac, randomBytes } from 'node:crypto';
import { basicCredentials, derive } from './credentials.ts';
import type { StandIn, StandInReceiptKind } from './stand-in.ts';

const error = (status: number, code: number, message: string) => Response.json({ code, message, status }, { status });

const authTokenOf = (sid: string) => derive('twilio secret', sid);
const newSid = () => `SM${randomBytes(16).toString('hex')}`;

const STATUSES: Partial<Record<StandInReceiptKind, Record<string, string>>> = {
  delivered: { MessageStatus: 'delivered' },
  pending: { MessageStatus: 'sent' },
  failed: { MessageStatus: 'undelivered', ErrorCode: '30003' },
  bounce: { MessageStatus: 'undelivered', ErrorCode: '21614' },
};

function signedPost(url: string, sid: string, given: Record<string, string>): Request {
  const fields: Record<string, string> = { AccountSid: sid, ...given };
  const signature = createHmac('sha1', authTokenOf(sid)).update(url);
  for (const name of Object.keys(fields).sort()) signature.update(name + fields[name]);
  const headers = { 'x-twilio-signature': signature.digest('base64') };
  return new Request(url, { method: 'POST', headers, body: new URLSearchParams(fields) });
}

export const twilio = (): StandIn => ({
  name: 'twilio',
  channel: 'sms',
  hosts: ['api.twilio.com'],

  demoAccount(tenant) {
    const accountSid = `AC${derive('twilio', tenant)}`;
    // No real number has the area code 555.
    const from = `+1555${String(Number.parseInt(derive('twilio from', tenant, 10), 16)).slice(-7)}`;
    return { settings: { accountSid, from }, secrets: { authToken: authTokenOf(accountSid) } };
  },

  serve({ url, headers, body }) {
    const [account = '', authToken] = basicCredentials(headers);
    if (authToken !== authTokenOf(account)) return error(401, 20003, 'Authenticate');
    if (url.pathname !== `/2010-04-01/Accounts/${account}/Messages.json`) return error(404, 20404, 'Not found');
    const { To = '', From, MessagingServiceSid, Body, StatusCallback } = Object.fromEntries(new URLSearchParams(body));
    const from = From ?? MessagingServiceSid;
    if (!/^\+\d{7,15}$/.test(To)) return error(400, 21211, `The 'To' number ${To} is not valid`);
    if (!from) return error(400, 21603, "A 'From' number is required");
    if (!Body) return error(400, 21602, 'A body is required');
    if (Body.length > 1600) return error(400, 21617, 'The body is longer than 1600 characters');
    const reference = (StatusCallback && new URL(StatusCallback).searchParams.get('reference')) || undefined;
    const sid = newSid();
    return {
      item: { to: To, from, account, text: Body, reference, messageId: sid, callbackUrl: StatusCallback },
      answer: Response.json({ sid, account_sid: account, status: 'queued', to: To, body: Body }, { status: 201 }),
    };
  },

  refusals: {
    unavailable: () => error(503, 20503, 'Service unavailable'),
    retry: () => error(429, 20429, 'Too many requests'),
    provider_fault: () => error(400, 21606, "The 'From' number cannot send messages"),
    bad_message: () => error(400, 21617, 'The body is too long'),
    dead_address: () => error(400, 21614, "The 'To' number is not a mobile number"),
    no_consent: () => error(400, 21610, 'The recipient has unsubscribed'),
  },

  receipt({ to, from = '', account = '', messageId, callbackUrl }, kind, receiptUrl) {
    if (kind === 'stop' || kind === 'start') {
      const reply = { MessageSid: newSid(), SmsStatus: 'received', From: to, To: from, Body: kind.toUpperCase() };
      return signedPost(receiptUrl, account, reply);
    }
    const status = STATUSES[kind];
    return status && signedPost(callbackUrl ?? receiptUrl, account, { MessageSid: messageId, To: to, ...status });
  },
});
