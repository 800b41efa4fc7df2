import { hash } from 'node:crypto';
import type { OutsideChannel } from '../../lambdas/contract/vocabulary.ts';

/** A message that a stand-in accepted. */
export interface SentItem {
  channel: OutsideChannel;
  provider: string;
  /** As the user's record has it: a phone number is E.164 whatever form the provider takes. */
  to: string;
  subject?: string;
  /** For a template that the provider holds, its id and variables. */
  text?: string;
  html?: string;
  headers?: Record<string, string>;
  at: string;
  from?: string;
  replyTo?: string;
  cc?: string[];
  bcc?: string[];
  attachments?: ReturnType<typeof describeFile>[];
  /** What an email provider echoes in its receipts. */
  tags?: Record<string, string>;
  /** The account's public id at the provider, such as Twilio's account SID. */
  account?: string;
  reference?: string;
  messageId: string;
  templateId?: string;
  variables?: Record<string, string>;
  /** A push's custom data, with its link. */
  data?: Record<string, string>;
  /** WeChat's page. */
  page?: string;
  /** Twilio's StatusCallback. */
  callbackUrl?: string;
}

/** A message published to an SNS topic. */
export interface Published {
  topicArn: string;
  subject?: string;
  message: string;
  at: string;
}

export interface ServiceEvent {
  source: string;
  detailType: string;
  detail: Record<string, unknown>;
}

/**
 * A refusal, given in the provider's own words. All providers have the first four.
 * - `unavailable`: HTTP 503, as when down.
 * - `retry`: throttled.
 * - `daily_quota`: SES.
 * - `recipient_limit`: Aliyun and WeChat.
 * - `dead_address`: Twilio, Aliyun, JPush and FCM (UNREGISTERED).
 * - `no_consent`: Twilio, Aliyun and WeChat.
 */
export type StandInRefusal = CommonRefusal | 'daily_quota' | 'recipient_limit' | 'dead_address' | 'no_consent';
type CommonRefusal = 'unavailable' | 'retry' | 'provider_fault' | 'bad_message';

/**
 * - `delivered`, `failed`: SES, SendGrid, Twilio, Aliyun and WeChat.
 * - `pending`: news that is not final, such as Twilio's "sent". SES, SendGrid and Twilio.
 * - `bounce`: the address is dead. SES, SendGrid, Twilio and Aliyun.
 * - `complaint`: SES and SendGrid.
 * - `stop`: a reply of STOP (Twilio), a block (Aliyun), SendGrid's unsubscribe, or a template turned off in WeChat.
 * - `start`: a reply of START (Twilio), or a template accepted in WeChat.
 */
export type StandInReceiptKind = 'delivered' | 'failed' | 'pending' | 'bounce' | 'complaint' | 'stop' | 'start';

/** A request, with the URL that the provider would have seen. */
export interface StandInRequest {
  method: string;
  url: URL;
  headers: Headers;
  body: string;
}

/** A well-formed, authenticated send, and the answer to give if it is accepted. */
export interface StandInSend {
  item: Omit<SentItem, 'channel' | 'provider' | 'at'>;
  answer: Response;
  /** Runs once the send is accepted. */
  onAccepted?(): void;
}

export interface StandIn {
  name: string;
  channel: OutsideChannel;
  hosts: string[];
  demoAccount(tenant: string): { settings: Record<string, unknown>; secrets: Record<string, string> };
  /** Answers anything but a good send itself. Dates are not checked, because the local clock can be moved. */
  serve(call: StandInRequest): StandInSend | Response | Promise<StandInSend | Response>;
  /** Says that a call does not belong to the channel, so that its mode does not apply. */
  outsideChannel?(call: StandInRequest): boolean;
  refusals: Record<CommonRefusal, () => Response> & Partial<Record<StandInRefusal, () => Response>>;
  /** Gives `undefined` for a kind that the provider does not report. `about` is the item's `to`, or one of its copies. */
  receipt?(
    item: SentItem,
    kind: StandInReceiptKind,
    receiptUrl: string,
    about: string,
  ): Request | ServiceEvent | undefined;
  revokeTokens?(): void;
}

export function describeTemplate(templateId: string, variables: Record<string, string>): string {
  const values = Object.entries(variables).map(([name, value]) => `${name}: ${value}`);
  return `[${templateId}] ${values.join(', ')}`.trimEnd();
}

export function describeFile(filename: string, contentType: string, base64: string) {
  const bytes = Buffer.from(base64, 'base64');
  return { filename, contentType, size: bytes.length, sha256: hash('sha256', bytes) };
}

export const recipientsOf = ({ to, cc = [], bcc = [] }: Pick<SentItem, 'to' | 'cc' | 'bcc'>) => [to, ...cc, ...bcc];

export const jsonBytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));
