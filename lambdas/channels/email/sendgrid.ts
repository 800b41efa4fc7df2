import { createPublicKey, verify } from 'node:crypto';
import * as z from 'zod';
import type { OutsideTemplates } from '../../contract/templates.ts';
import { isKey, secretText } from '../providers/credentials.ts';
import { oneLine } from '../providers/fit.ts';
import { callProvider, deadline, entriesOf, jsonRequest, waitSeconds } from '../providers/network.ts';
import { cannotCarry, type ErrorCodes, refusal } from '../providers/outcomes.ts';
import type { OutgoingFile, Provider, Receipt, Webhook } from '../providers/provider.ts';
import { envelopeOf, isCopy } from './envelope.ts';
import { asciiAddress, mailHeaders, senderSettings, UNSENDABLE_ADDRESS } from './mail.ts';

const publicKey = (base64: string) =>
  createPublicKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'spki' });

const settings = z.strictObject({
  ...senderSettings,
  webhookKey: z
    .string()
    .trim()
    .max(256)
    .refine((key) => isKey('ec', () => publicKey(key)), "must be the Event Webhook's verification key")
    .optional(),
});
const secrets = z.strictObject({ apiKey: secretText });

const CODES: ErrorCodes = { badMessage: ['http_400', 'http_413'] };

function writtenContent({ subject = '', text, html }: OutsideTemplates['email']) {
  const parts = [
    { type: 'text/plain', value: text },
    { type: 'text/html', value: html },
  ];
  return { subject: oneLine(subject), content: parts.filter(({ value }) => value) };
}

/** A multiple of three, so that the parts' base64 can be joined. */
const PART_BYTES = 3 * 16_384;

/**
 * Adds files to a mail's JSON, straight into one buffer. As text, 20 MB of them would be copied often enough to fill
 * a function's memory.
 */
function withAttachments(mail: string, files: OutgoingFile[]): Uint8Array<ArrayBuffer> {
  const pieces = files.flatMap(({ filename, contentType, bytes }, index) => {
    // SendGrid refuses a type with parameters.
    const about = JSON.stringify({ filename, type: contentType.split(';')[0], disposition: 'attachment' });
    return [`${index ? ',' : ''}${about.slice(0, -1)},"content":"`, bytes, '"}'];
  });
  const all = [`${mail.slice(0, -1)},"attachments":[`, ...pieces, ']}'];
  const sizes = all.map((each) =>
    typeof each === 'string' ? Buffer.byteLength(each) : 4 * Math.ceil(each.length / 3),
  );
  const body = Buffer.alloc(sizes.reduce((sum, size) => sum + size));
  let at = 0;
  for (const each of all) {
    if (typeof each === 'string') at += body.write(each, at);
    else
      for (let from = 0; from < each.length; from += PART_BYTES)
        at += body.write(each.toString('base64', from, from + PART_BYTES), at);
  }
  return body;
}

const webhookEvent = z.object({
  event: z.string(),
  email: z.string(),
  reference: z.string().optional(),
  recipient: z.string().optional(),
  sg_message_id: z.string().optional(),
  type: z.string().optional(),
  reason: z.string().optional(),
  asm_group_id: z.int().optional().catch(undefined),
  timestamp: z
    .int()
    .min(0)
    .max(2 ** 32)
    .optional()
    .catch(undefined),
});

function verdict({
  event,
  type,
  reason = '',
  asm_group_id = 0,
  timestamp,
}: z.infer<typeof webhookEvent>): Receipt | undefined {
  switch (event) {
    case 'delivered':
      return { kind: 'delivered' };
    case 'bounce':
      return type === 'blocked' ? { kind: 'failed', code: type } : { kind: 'dead_address', code: event };
    case 'dropped':
      if (/^(Bounced Address|Invalid)$/.test(reason)) return { kind: 'dead_address', code: event };
      return { kind: /^(Unsubscribed|Spam Reporting) Address$/.test(reason) ? 'no_consent' : 'failed', code: event };
    case 'spamreport':
      return { kind: 'complaint' };
    case 'unsubscribe':
      return { kind: 'unsubscribed' };
    case 'group_unsubscribe':
    case 'group_resubscribe': {
      const at = timestamp ? timestamp * 1000 : Date.now();
      return { kind: 'delivered', group: { id: String(asm_group_id), left: event === 'group_unsubscribe', at } };
    }
    default:
      return undefined;
  }
}

// The timestamp's age is not checked: SendGrid retries for a day, and a repeated receipt changes nothing.
function signedWith(key: string, { headers, body }: Webhook): boolean {
  const header = (name: string) => headers.get(`x-twilio-email-event-webhook-${name}`) ?? '';
  const signed = Buffer.concat([Buffer.from(header('timestamp')), body]);
  return verify('sha256', signed, publicKey(key), Buffer.from(header('signature'), 'base64'));
}

export const sendgrid: Provider<'email', z.infer<typeof settings>, z.infer<typeof secrets>> = {
  name: 'sendgrid',
  channel: 'email',
  settings,
  secrets,
  perMinute: 60_000,

  async send({ settings, secrets: { apiKey } }, message) {
    const { templateId, variables, subject, text, html } = message.content;
    if (!templateId && !subject) return cannotCarry('missing_subject');
    if (!templateId && !text && !html) return cannotCarry('missing_body');
    const email = asciiAddress(message.to);
    if (!email) return UNSENDABLE_ADDRESS;

    const headers = mailHeaders(message);
    const { from, fromName, replyTo, cc, bcc, tags } = envelopeOf(settings, message, email);
    const mail = {
      personalizations: [
        {
          to: [{ email }],
          cc: cc?.map((copy) => ({ email: copy })),
          bcc: bcc?.map((copy) => ({ email: copy })),
          custom_args: tags,
          ...(templateId && { dynamic_template_data: variables }),
        },
      ],
      from: { email: from, name: fromName || undefined },
      reply_to: replyTo && { email: replyTo },
      ...(templateId ? { template_id: templateId } : writtenContent(message.content)),
      headers: Object.keys(headers).length ? headers : undefined,
      // SendGrid can add an unsubscribe link of its own, which whoever has a copy could follow.
      tracking_settings: (cc ?? bcc) && { subscription_tracking: { enable: false } },
    };
    const request = {
      ...jsonRequest(mail, { authorization: `Bearer ${apiKey}` }),
      signal: deadline(message.attachments),
    };
    if (message.attachments) request.body = withAttachments(String(request.body), message.attachments);
    const answer = await callProvider('https://api.sendgrid.com/v3/mail/send', request);
    if ('kind' in answer) return answer;
    if (answer.status === 202) return { kind: 'sent', messageId: answer.headers.get('x-message-id') ?? undefined };
    const field = answer.json?.errors?.[0]?.field;
    if (field === 'template_id') return cannotCarry('unknown_template');
    if (message.attachments && (answer.status === 413 || /^attachments/.test(field)))
      return cannotCarry('attachment_refused');
    // A scene's own sender says nothing of the account, which other scenes and tenants still need.
    if (field === 'from' && from !== settings.from) return cannotCarry('sender_not_verified');
    const reset = answer.status === 429 ? Number(answer.headers.get('x-ratelimit-reset')) : 0;
    return waitSeconds(refusal(CODES, undefined, answer.status), Math.ceil(reset - Date.now() / 1000));
  },

  receive({ settings: { webhookKey } }, call) {
    if (webhookKey && !signedWith(webhookKey, call)) return undefined;
    const receipts = entriesOf(call.body, webhookEvent).flatMap((event) => {
      const receipt = verdict(event);
      const { reference, email, sg_message_id } = event;
      const copy = isCopy(event, email) || undefined;
      return receipt ? { ...receipt, copy, reference, messageId: sg_message_id?.split('.')[0], address: email } : [];
    });
    return { receipts, reply: new Response('ok') };
  },
};
