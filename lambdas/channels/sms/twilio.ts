import { createHmac } from 'node:crypto';
import * as z from 'zod';
import { pasted, sameSignature, secretText } from '../providers/credentials.ts';
import { secondsToLive } from '../providers/fit.ts';
import { basicAuth, callProvider, waitSeconds } from '../providers/network.ts';
import { cannotCarry, type ErrorCodes, failedReceipt, refusal } from '../providers/outcomes.ts';
import type { Provider, Received, Webhook } from '../providers/provider.ts';
import { meaningOf } from './replies.ts';

const settings = z
  .strictObject({
    accountSid: pasted(/^AC[0-9a-fA-F]{32}$/, 'AC and 32 hex digits'),
    from: pasted(/^(\+\d{7,15}|[A-Za-z0-9 &_-]{1,11})$/, 'an E.164 number, a short code or a sender id').optional(),
    messagingServiceSid: pasted(/^MG[0-9a-fA-F]{32}$/, 'MG and 32 hex digits').optional(),
  })
  .refine(({ from, messagingServiceSid }) => from || messagingServiceSid, 'needs from or messagingServiceSid');
const secrets = z.strictObject({ authToken: secretText });

// 30004 (blocked) and 30005 (unknown handset) can pass, and 30006 (unreachable carrier) can be the sender's fault.
// So they fail a message without suppressing its number.
const CODES: ErrorCodes = {
  throttled: [20429, 21611, 30001],
  providerFault: [20003, 21606, 30002],
  cannotCarry: [21408, 21608, 21612],
  badMessage: [21602, 21617, 30007],
  deadAddress: [21211, 21614],
  noConsent: [21610],
};

function signedWith(authToken: string, { url, headers }: Webhook, form: URLSearchParams): boolean {
  form.sort();
  const fields = [...form].flat().join('');
  // Twilio signs the URL with its port in some cases and without in others.
  const origin = /^(https?:\/\/[^/]+?)(:\d+)?(?=\/)/;
  return [url, url.replace(origin, '$1'), url.replace(origin, '$1:443')].some((signed) =>
    sameSignature(
      headers.get('x-twilio-signature'),
      createHmac('sha1', authToken)
        .update(signed + fields)
        .digest('base64'),
    ),
  );
}

function readReply({ From: address, Body = '', OptOutType }: Record<string, string>): Omit<Received, 'reply'> {
  // With Advanced Opt-Out, Twilio names the meaning of the account's own keywords.
  const meaning = meaningOf(OptOutType || Body);
  if (address && meaning === 'stop') return { receipts: [{ kind: 'no_consent', address, code: 'STOP' }] };
  return { receipts: [], consents: address && meaning === 'start' ? [{ address, granted: true }] : [] };
}

function readStatus(fields: Record<string, string>, url: string): Omit<Received, 'reply'> {
  const { MessageStatus: status, MessageSid: messageId, To: address, ErrorCode } = fields;
  const about = { reference: new URL(url).searchParams.get('reference') ?? undefined, messageId, address };
  if (status === 'delivered') return { receipts: [{ kind: 'delivered', ...about }] };
  if (status !== 'failed' && status !== 'undelivered') return { receipts: [] };
  return { receipts: [{ ...failedReceipt(CODES, ErrorCode || status), ...about }] };
}

export const twilio: Provider<'sms', z.infer<typeof settings>, z.infer<typeof secrets>> = {
  name: 'twilio',
  channel: 'sms',
  settings,
  secrets,
  perMinute: 1000,

  async send({ settings: { accountSid, from, messagingServiceSid }, secrets: { authToken } }, message) {
    if (!message.content.body) return cannotCarry('missing_body');
    const validity = secondsToLive(message.expiresAt, 36_000);
    const body = new URLSearchParams({
      To: message.to,
      ...(from && { From: from }),
      ...(messagingServiceSid && { MessagingServiceSid: messagingServiceSid }),
      Body: message.content.body,
      StatusCallback: `${message.receiptUrl}&reference=${message.reference}`,
      ...(validity && { ValidityPeriod: String(validity) }),
    });
    const url = `https://api.twilio.com/2010-04-01/Accounts/${accountSid}/Messages.json`;
    const answer = await callProvider(url, { headers: basicAuth(accountSid, authToken), body });
    if ('kind' in answer) return answer;
    if (answer.ok && answer.json?.sid) return { kind: 'sent', messageId: answer.json.sid };
    return waitSeconds(refusal(CODES, answer.json?.code, answer.status), answer.headers.get('retry-after'));
  },

  receive({ secrets: { authToken } }, call) {
    const form = new URLSearchParams(call.body.toString());
    if (!signedWith(authToken, call, form)) return undefined;
    const fields = Object.fromEntries(form);
    const inbound = (fields.MessageStatus ?? fields.SmsStatus) === 'received';
    // Empty TwiML, as any other body would be texted back to the sender.
    const reply = new Response('<Response/>', { headers: { 'content-type': 'text/xml' } });
    return { ...(inbound ? readReply(fields) : readStatus(fields, call.url)), reply };
  },
};
