import type { SESv2Client } from '@aws-sdk/client-sesv2';
import * as z from 'zod';
import { awsFailure } from '../providers/aws-failure.ts';
import { SEND_ONCE } from '../providers/connections.ts';
import { oneLine } from '../providers/fit.ts';
import { deadline, waitSeconds } from '../providers/network.ts';
import { cannotCarry, type ErrorCodes, plainCode } from '../providers/outcomes.ts';
import type { Outcome, Provider, Receipt } from '../providers/provider.ts';
import { asciiAddress, mailbox, mailHeaders, senderSettings, UNSENDABLE_ADDRESS } from './mail.ts';

const settings = z.strictObject(senderSettings);

const CODES: ErrorCodes = {
  throttled: ['TooManyRequestsException', 'ThrottlingException'],
  providerFault: [
    'SendingPausedException',
    'AccountSuspendedException',
    'MailFromDomainNotVerifiedException',
    'LimitExceededException',
  ],
  badMessage: ['MessageRejected', 'BadRequestException'],
};

let client: SESv2Client | undefined;

const utf8 = (Data?: string) => (Data ? { Data, Charset: 'UTF-8' } : undefined);

/** SES gives unlike faults the same name, and only the text tells them apart. */
function failure(error: Error, from: string): Outcome {
  if (error.name === 'MessageRejected' && /not verified/i.test(error.message)) {
    return error.message.includes(from)
      ? { kind: 'provider_fault', code: 'sender_not_verified' }
      : cannotCarry('sandbox_recipient_not_verified');
  }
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
  identity: ({ from }) => from,
  readQuota,

  async send({ settings: { from, fromName, replyTo } }, message) {
    // SES's own templates belong to the AWS account, so one tenant could name another's. They are not used.
    const { subject, text, html } = message.content;
    if (!subject) return cannotCarry('missing_subject');
    if (!text && !html) return cannotCarry('missing_body');
    const to = asciiAddress(message.to);
    if (!to) return UNSENDABLE_ADDRESS;

    const { SESv2Client, SendEmailCommand } = await import('../../platform/sdk/ses.ts');
    client ??= new SESv2Client(SEND_ONCE);
    const headers = Object.entries(mailHeaders(message)).map(([Name, Value]) => ({ Name, Value }));
    const command = new SendEmailCommand({
      FromEmailAddress: mailbox(from, fromName),
      Destination: { ToAddresses: [to] },
      ReplyToAddresses: replyTo ? [replyTo] : undefined,
      Content: {
        Simple: {
          Subject: utf8(oneLine(subject)),
          Body: { Text: utf8(text), Html: utf8(html) },
          Headers: headers.length ? headers : undefined,
        },
      },
      ConfigurationSetName: process.env.SES_CONFIGURATION_SET,
      EmailTags: [{ Name: 'reference', Value: message.reference }],
    });
    try {
      const { MessageId } = await client.send(command, { abortSignal: deadline() });
      return MessageId ? { kind: 'sent', messageId: MessageId } : { kind: 'unknown', code: 'unreadable_answer' };
    } catch (error) {
      return failure(error as Error, from);
    }
  },
};

const sesEvent = z.object({
  eventType: z.string(),
  mail: z.object({
    messageId: z.string(),
    destination: z.array(z.string()),
    tags: z.object({ reference: z.array(z.string()) }),
  }),
  bounce: z.object({ bounceType: z.string(), bounceSubType: z.string().nullish() }).optional(),
  complaint: z.object({ complaintFeedbackType: z.string().nullish() }).optional(),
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
  // The destination, not the bounced recipient: that may be an address to which the mail was forwarded.
  const { messageId, destination, tags } = event.mail;
  return [{ ...receipt, reference: tags.reference[0], messageId, address: destination[0] }];
}
