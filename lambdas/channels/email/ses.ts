import type { SESv2Client } from '@aws-sdk/client-sesv2';
import * as z from 'zod';
import { awsFailure } from '../providers/aws-failure.ts';
import { SEND_ONCE } from '../providers/connections.ts';
import { oneLine } from '../providers/fit.ts';
import { deadline, waitSeconds } from '../providers/network.ts';
import { cannotCarry, type ErrorCodes, plainCode } from '../providers/outcomes.ts';
import type { Outcome, Provider, Receipt } from '../providers/provider.ts';
import { envelopeOf, isCopy } from './envelope.ts';
import { asciiAddress, mailbox, mailHeaders, senderSettings, UNSENDABLE_ADDRESS } from './mail.ts';

const settings = z.strictObject(senderSettings);

const CODES: ErrorCodes = {
  throttled: ['TooManyRequestsException', 'ThrottlingException'],
  providerFault: ['SendingPausedException', 'AccountSuspendedException', 'LimitExceededException'],
  badMessage: ['MessageRejected', 'BadRequestException'],
};

let client: SESv2Client | undefined;

const utf8 = (Data?: string) => (Data ? { Data, Charset: 'UTF-8' } : undefined);

const pairs = (values: Record<string, string>) => Object.entries(values).map(([Name, Value]) => ({ Name, Value }));

/** SES gives unlike faults the same name, and only the text tells them apart. */
function failure(error: Error, from: string, accountFrom: string): Outcome {
  // A scene's own sender says nothing of the account, which other scenes and tenants still need.
  const senderFault = (code: string): Outcome =>
    from === accountFrom ? { kind: 'provider_fault', code } : cannotCarry(code);
  if (error.name === 'MailFromDomainNotVerifiedException') return senderFault(error.name);
  if (error.name === 'MessageRejected' && /not verified/i.test(error.message)) {
    return error.message.includes(from)
      ? senderFault('sender_not_verified')
      : cannotCarry('sandbox_recipient_not_verified');
  }
  // SES takes no programs or scripts, and another provider may.
  if (CODES.badMessage?.includes(error.name) && /file ?name|attachment/i.test(error.message))
    return cannotCarry('attachment_refused');
  if (error.name === 'TooManyRequestsException' && /daily/i.test(error.message)) {
    return waitSeconds({ kind: 'retry', code: 'daily_quota_exceeded', throttled: true }, 3600);
  }
  return awsFailure(CODES, error);
}

/** Sends wait for this answer, and can go without it. */
const QUOTA_TIMEOUT_MS = 3000;
const sendQuota = z.object({ MaxSendRate: z.number(), Max24HourSend: z.number(), SentLast24Hours: z.number() });

/** It is called once a minute at most, so it keeps no connection that could go stale. */
async function readQuota() {
  const { SESv2Client, GetAccountCommand } = await import('../../platform/sdk/ses.ts');
  const reader = new SESv2Client({ maxAttempts: 2 });
  const { SendQuota } = await reader
    .send(new GetAccountCommand({}), { abortSignal: AbortSignal.timeout(QUOTA_TIMEOUT_MS) })
    .finally(() => reader.destroy());
  const { MaxSendRate, Max24HourSend, SentLast24Hours } = sendQuota.parse(SendQuota);
  return {
    perMinute: Math.max(1, Math.floor(MaxSendRate * 60)),
    // SES gives -1 for no limit.
    perDay: Max24HourSend < 0 ? undefined : Max24HourSend,
    sent: Math.ceil(SentLast24Hours),
  };
}

export const ses: Provider<'email', z.infer<typeof settings>> = {
  name: 'ses',
  channel: 'email',
  settings,
  secrets: z.strictObject({}),
  perMinute: 14 * 60,
  countsCopies: true,
  identity: ({ from }) => from,
  readQuota,

  async send({ settings }, message) {
    // SES's own templates belong to the AWS account, so one tenant could name another's. They are not used.
    const { subject, text, html } = message.content;
    if (!subject) return cannotCarry('missing_subject');
    if (!text && !html) return cannotCarry('missing_body');
    const to = asciiAddress(message.to);
    if (!to) return UNSENDABLE_ADDRESS;

    const { SESv2Client, SendEmailCommand } = await import('../../platform/sdk/ses.ts');
    client ??= new SESv2Client(SEND_ONCE);
    const headers = pairs(mailHeaders(message));
    const { from, fromName, replyTo, cc, bcc, tags } = envelopeOf(settings, message, to);
    const command = new SendEmailCommand({
      FromEmailAddress: mailbox(from, fromName),
      Destination: { ToAddresses: [to], CcAddresses: cc, BccAddresses: bcc },
      ReplyToAddresses: replyTo ? [replyTo] : undefined,
      Content: {
        Simple: {
          Subject: utf8(oneLine(subject)),
          Body: { Text: utf8(text), Html: utf8(html) },
          Headers: headers.length ? headers : undefined,
          Attachments: message.attachments?.map(({ filename, contentType, bytes }) => ({
            FileName: filename,
            ContentType: contentType,
            RawContent: bytes,
            ContentDisposition: 'ATTACHMENT',
            // The default is seven bits, which would damage any file that is not plain ASCII.
            ContentTransferEncoding: 'BASE64',
          })),
        },
      },
      ConfigurationSetName: process.env.SES_CONFIGURATION_SET,
      EmailTags: pairs(tags),
    });
    try {
      const { MessageId } = await client.send(command, { abortSignal: deadline(message.attachments) });
      return MessageId ? { kind: 'sent', messageId: MessageId } : { kind: 'unknown', code: 'unreadable_answer' };
    } catch (error) {
      return failure(error as Error, from, settings.from);
    }
  },
};

const listed = z.array(z.object({ emailAddress: z.string() }).transform(({ emailAddress }) => emailAddress)).optional();

const sesEvent = z.object({
  eventType: z.string(),
  mail: z.object({
    messageId: z.string(),
    destination: z.array(z.string()),
    tags: z.object({ reference: z.array(z.string()), recipient: z.array(z.string()).optional() }),
  }),
  delivery: z.object({ recipients: z.array(z.string()).optional() }).optional(),
  bounce: z
    .object({ bounceType: z.string(), bounceSubType: z.string().nullish(), bouncedRecipients: listed })
    .optional(),
  complaint: z.object({ complaintFeedbackType: z.string().nullish(), complainedRecipients: listed }).optional(),
});

function verdict({ eventType, bounce, complaint }: z.infer<typeof sesEvent>): Receipt | undefined {
  if (eventType === 'Delivery') return { kind: 'delivered' };
  if (eventType === 'Reject') return { kind: 'failed', code: 'Reject' };
  if (eventType === 'Complaint' && complaint?.complaintFeedbackType !== 'not-spam') return { kind: 'complaint' };
  if (eventType !== 'Bounce' || !bounce) return undefined;
  const code = plainCode(`${bounce.bounceType}.${bounce.bounceSubType ?? 'General'}`);
  return { kind: bounce.bounceType === 'Permanent' ? 'dead_address' : 'failed', code };
}

/** Reads the detail of an event that SES put on the default bus. Mail that Belfry did not send gives nothing. */
export function readSesEvent(detail: unknown): Receipt[] {
  const event = sesEvent.safeParse(detail).data;
  const receipt = event && verdict(event);
  if (!receipt) return [];
  const { mail, delivery, bounce, complaint } = event;
  const { messageId, destination } = mail;
  const tags = { reference: mail.tags.reference[0], recipient: mail.tags.recipient?.[0] };
  const about = (address?: string) => ({ ...receipt, reference: tags.reference, messageId, address });
  // The destination, not the bounced recipient: that may be an address to which the mail was forwarded.
  if (!tags.recipient) return [about(destination[0])];

  // With copies, only the event can say whom it concerns. A rejection names no one, and is of the whole mail.
  const named = delivery?.recipients ?? bounce?.bouncedRecipients ?? complaint?.complainedRecipients ?? destination;
  const concerned = destination.filter((address) => named.some((each) => each.toLowerCase() === address.toLowerCase()));
  const copies = concerned.filter((address) => isCopy(tags, address));
  // A mailbox provider can hide who complained, and SES then lists everyone at that domain.
  const own = complaint && copies.length ? [] : concerned.filter((address) => !copies.includes(address));
  return [...own.map(about), ...copies.map((address) => ({ ...about(address), copy: true as const }))];
}
