import { createECDH, createPrivateKey, createPublicKey, randomBytes, randomUUID, sign } from 'node:crypto';
import { bearerToken, demoSender, derive } from './credentials.ts';
import { describeFile, describeTemplate, recipientsOf, type StandIn, type StandInReceiptKind } from './stand-in.ts';

const MAX_BYTES = 30_000_000;

const error = (status: number, message: string, field: string | null = null) =>
  Response.json({ errors: [{ message, field }] }, { status });

const apiKeyOf = (keyId: string) => `SG.${keyId}.${derive('sendgrid secret', keyId)}`;

function webhookKeyOf(keyId: string) {
  const d = Buffer.from(derive('sendgrid webhook', keyId, 64), 'hex');
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(d);
  const [x, y] = [1, 33].map((start) => curve.getPublicKey().toString('base64url', start, start + 32));
  return createPrivateKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y, d: d.toString('base64url') } });
}

const EVENTS: Partial<Record<StandInReceiptKind, object>> = {
  delivered: { event: 'delivered' },
  pending: { event: 'deferred' },
  failed: { event: 'bounce', type: 'blocked', reason: '554 5.7.1 Rejected by policy' },
  bounce: { event: 'bounce', type: 'bounce', reason: '550 5.1.1 No such user' },
  complaint: { event: 'spamreport' },
  stop: { event: 'unsubscribe' },
};

export const sendgrid = (): StandIn => ({
  name: 'sendgrid',
  channel: 'email',
  hosts: ['api.sendgrid.com'],

  demoAccount(tenant) {
    const keyId = derive('sendgrid', tenant, 22);
    const webhookKey = createPublicKey(webhookKeyOf(keyId)).export({ format: 'der', type: 'spki' }).toString('base64');
    return { settings: { from: demoSender(tenant), webhookKey }, secrets: { apiKey: apiKeyOf(keyId) } };
  },

  serve({ url, headers, body }) {
    const keyId = bearerToken(headers).split('.')[1] ?? '';
    if (bearerToken(headers) !== apiKeyOf(keyId)) return error(401, 'The authorization grant is invalid');
    if (url.pathname !== '/v3/mail/send') return error(404, 'Not found');
    if (body.length > MAX_BYTES) return error(413, 'The message is too large');
    const mail = JSON.parse(body);
    const files: Record<'filename' | 'type' | 'content', string>[] = mail.attachments ?? [];
    if (files.some(({ filename, type, content }) => /[\r\n]/.test(filename) || /[;\r\n]/.test(type) || !content))
      return error(400, 'An attachment is not valid', 'attachments.0');
    const [{ to, cc, bcc, dynamic_template_data: variables, custom_args = mail.custom_args }] = mail.personalizations;
    const content: { type: string; value: string }[] = mail.content ?? [];
    const part = (type: string) => content.find((entry) => entry.type === type)?.value;
    if (!mail.template_id && !(mail.subject && content.length)) return error(400, 'Content is required', 'content');
    if (part('text/plain') && content[0]?.type !== 'text/plain') return error(400, 'Text comes first', 'content');
    const emails = (list?: { email: string }[]) => list?.map(({ email }) => email);
    const recipients = { to: to[0].email, cc: emails(cc), bcc: emails(bcc) };
    const all = recipientsOf(recipients).map((email) => email.toLowerCase());
    if (new Set(all).size < all.length) return error(400, 'An address is given twice', 'personalizations.0');
    const messageId = randomBytes(16).toString('base64url');
    return {
      item: {
        ...recipients,
        replyTo: mail.reply_to?.email,
        tags: custom_args,
        attachments: files.map(({ filename, type, content }) => describeFile(filename, type, content)),
        from: mail.from.name ? `${mail.from.name} <${mail.from.email}>` : mail.from.email,
        account: keyId,
        subject: mail.subject,
        text: mail.template_id ? describeTemplate(mail.template_id, variables ?? {}) : part('text/plain'),
        html: part('text/html'),
        headers: mail.headers ?? {},
        reference: custom_args?.reference,
        templateId: mail.template_id,
        variables,
        messageId,
      },
      answer: new Response(null, { status: 202, headers: { 'x-message-id': messageId } }),
    };
  },

  refusals: {
    unavailable: () => error(503, 'Service unavailable'),
    retry: () => error(429, 'Too many requests'),
    provider_fault: () => error(403, 'The from address does not match a verified Sender Identity', 'from'),
    bad_message: () => error(400, 'The content is not valid', 'content'),
  },

  receipt({ account = '', reference, tags, messageId }, kind, receiptUrl, email) {
    if (!EVENTS[kind]) return undefined;
    const timestamp = Math.floor(Date.now() / 1000);
    const ids = { sg_event_id: randomUUID(), sg_message_id: `${messageId}.recvd-1.0`, ...tags, reference };
    const body = `${JSON.stringify([{ ...EVENTS[kind], email, timestamp, ...ids }])}\r\n`;
    const signature = sign('sha256', Buffer.from(timestamp + body), webhookKeyOf(account));
    const headers = {
      'content-type': 'application/json',
      'x-twilio-email-event-webhook-timestamp': String(timestamp),
      'x-twilio-email-event-webhook-signature': signature.toString('base64'),
    };
    return new Request(receiptUrl, { method: 'POST', headers, body });
  },
});
