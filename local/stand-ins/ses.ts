import { randomUUID } from 'node:crypto';
import { demoSender, signedForAws } from './credentials.ts';
import type { StandInQuota } from './quota.ts';
import { describeFile, recipientsOf, type StandIn, type StandInReceiptKind } from './stand-in.ts';

const MAX_BYTES = 40_000_000;

const error = (status: number, type: string, message: string) =>
  Response.json({ message }, { status, headers: { 'x-amzn-errortype': type } });

function eventFor(kind: StandInReceiptKind, emailAddress: string): [string, object] | undefined {
  const bounce = (bounceType: string, bounceSubType: string) => ({
    eventType: 'Bounce',
    bounce: { bounceType, bounceSubType, bouncedRecipients: [{ emailAddress }] },
  });
  const complaint = { complaintFeedbackType: 'abuse', complainedRecipients: [{ emailAddress }] };
  const events: Partial<Record<StandInReceiptKind, [string, object]>> = {
    delivered: ['Email Delivered', { eventType: 'Delivery', delivery: { recipients: [emailAddress] } }],
    pending: ['Email Delivery Delayed', { eventType: 'DeliveryDelay', deliveryDelay: { delayType: 'General' } }],
    failed: ['Email Bounced', bounce('Transient', 'MailboxFull')],
    bounce: ['Email Bounced', bounce('Permanent', 'General')],
    complaint: ['Email Complaint Received', { eventType: 'Complaint', complaint }],
  };
  return events[kind];
}

export const ses = (usage: () => StandInQuota & { sent: number }): StandIn => ({
  name: 'ses',
  channel: 'email',
  hosts: ['email.amazonaws.com'],
  demoAccount: (tenant) => ({ settings: { from: demoSender(tenant) }, secrets: {} }),
  outsideChannel: ({ url }) => url.pathname === '/v2/email/account',

  serve({ url, headers, body }) {
    if (!signedForAws(headers, 'ses')) return error(403, 'MissingAuthenticationTokenException', 'Not signed');
    if (url.pathname === '/v2/email/account') {
      const { perSecond, perDay, sent } = usage();
      const Max24HourSend = perDay === Infinity ? -1 : perDay;
      return Response.json({ SendQuota: { Max24HourSend, MaxSendRate: perSecond, SentLast24Hours: sent } });
    }
    if (url.pathname !== '/v2/email/outbound-emails') return error(404, 'UnknownOperationException', 'Not served');
    const {
      FromEmailAddress: from,
      Destination,
      ReplyToAddresses = [],
      Content,
      EmailTags = [],
      ConfigurationSetName,
    } = JSON.parse(body);
    const { Subject, Body, Headers = [] } = Content.Simple;
    const files: Record<'FileName' | 'ContentType' | 'RawContent' | 'ContentTransferEncoding', string>[] =
      Content.Simple.Attachments ?? [];
    const pairs = (list: { Name: string; Value: string }[]) => Object.fromEntries(list.map((p) => [p.Name, p.Value]));
    const {
      ToAddresses: [to],
      CcAddresses: cc,
      BccAddresses: bcc,
    } = Destination;
    const [extra, tags] = [pairs(Headers), pairs(EmailTags)];
    const lines = [
      from,
      ...recipientsOf({ to, cc, bcc }),
      ...ReplyToAddresses,
      ...Object.entries(extra).map((header) => header.join('')),
    ];
    if (!lines.every((line) => /^[ -~]{1,996}$/.test(line)) || /[\r\n]/.test(Subject.Data)) {
      return error(400, 'BadRequestException', 'Illegal header or address');
    }
    if (!Object.values(tags).every((value) => /^[\w-]{1,256}$/.test(value))) {
      return error(400, 'BadRequestException', 'Invalid tag value');
    }
    if (body.length > MAX_BYTES) return error(400, 'BadRequestException', 'The message is too long');
    if (files.some(({ FileName }) => /[\r\n]|\.(exe|bat|js)$/i.test(FileName)))
      return error(400, 'BadRequestException', 'Illegal filename');
    // SES would take it, and deliver a damaged file.
    if (files.some((file) => file.ContentTransferEncoding !== 'BASE64'))
      return error(400, 'BadRequestException', 'The stand-in takes files in BASE64 only');
    const messageId = randomUUID();
    return {
      item: {
        to,
        from,
        replyTo: ReplyToAddresses[0],
        cc,
        bcc,
        tags,
        attachments: files.map((file) => describeFile(file.FileName, file.ContentType, file.RawContent)),
        subject: Subject.Data,
        text: Body.Text?.Data,
        html: Body.Html?.Data,
        headers: { ...extra, ...(ConfigurationSetName && { 'X-SES-CONFIGURATION-SET': ConfigurationSetName }) },
        reference: tags.reference,
        messageId,
      },
      answer: Response.json({ MessageId: messageId }),
    };
  },

  refusals: {
    unavailable: () => error(503, 'ServiceUnavailable', 'Service unavailable'),
    retry: () => error(429, 'TooManyRequestsException', 'Maximum sending rate exceeded.'),
    daily_quota: () => error(429, 'TooManyRequestsException', 'Daily message quota exceeded.'),
    provider_fault: () => error(400, 'SendingPausedException', 'Sending is paused for this account.'),
    bad_message: () => error(400, 'MessageRejected', 'Message contains a virus.'),
  },

  receipt(item, kind, _, about) {
    const { from, at, messageId, reference, headers } = item;
    const [detailType, event] = eventFor(kind, about) ?? [];
    if (!detailType) return undefined;
    const given = { 'ses:configuration-set': headers?.['X-SES-CONFIGURATION-SET'], ...item.tags, reference };
    const tags = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, [value]]));
    const mail = { timestamp: at, source: from, messageId, destination: recipientsOf(item), tags };
    return { source: 'aws.ses', detailType, detail: { ...event, mail } };
  },
});
