import type * as z from 'zod';
import type { SuppressionScope } from '../../contract/channels.ts';
import type { ReceiptKind } from '../../contract/notifications.ts';
import type { OutsideTemplates } from '../../contract/templates.ts';

import type { Lane, OutsideChannel, Priority } from '../../contract/vocabulary.ts';
import type { QuotaReading } from '../../directory/tenants.ts';

export interface OutgoingFile {
  /** One line of any text. */
  filename: string;
  contentType: string;
  bytes: Buffer;
}

export interface Outgoing<C extends OutsideChannel> {
  /** One address: an email address, an E.164 number, a device token or an openid. */
  to: string;
  content: OutsideTemplates[C];
  /** On a channel that has them. */
  attachments?: OutgoingFile[];
  priority: Priority;
  lane: Lane;
  /** Names the delivery, in at most 110 of `A-Za-z0-9_-`. A provider that can echoes it in its receipts. */
  reference: string;
  /** The id of the inbox item that the message is about. */
  notificationId: string;
  /** Where this account's receipts go. It already has a query string, which holds a secret. */
  receiptUrl: string;
  /** Set on marketing email, which must carry it as the RFC 8058 one-click headers. */
  unsubscribeUrl?: string;
  /** What `reserve` gave. It is the same on every attempt through this account. */
  ticket?: string;
  /** In epoch milliseconds. */
  expiresAt?: number;
}

/** What happened, with no opinion on what should follow. A `code` never holds an address, a body or a secret. */
export type Outcome =
  | { kind: 'sent'; messageId?: string }
  /**
   * Not sent; worth repeating. `perRecipient` marks a limit on this address, and `throttled` one on the account.
   * Neither says anything of the provider's health.
   */
  | { kind: 'retry'; code: string; afterMs?: number; perRecipient?: boolean; throttled?: boolean }
  /** The request may have been accepted: it left, and no usable answer came back. */
  | { kind: 'unknown'; code: string }
  /** `perMessage`: this account cannot carry this message (no template id, a closed country), yet it is healthy. */
  | { kind: 'provider_fault'; code: string; perMessage?: boolean }
  /** `scope`: the messages that a refusal of the address covers, if not all. */
  | { kind: 'bad_message' | 'dead_address' | 'no_consent'; code: string; scope?: SuppressionScope };

export interface Receipt {
  /** `complaint` and `unsubscribed` show that the message arrived. `no_consent` (STOP) may name no delivery. */
  kind: ReceiptKind;
  reference?: string;
  messageId?: string;
  /** In the form of `Outgoing.to`, except that an email's domain is always in Punycode. */
  address?: string;
  /** The address got a copy, so this says nothing of the delivery. */
  copy?: true;
  code?: string;
  /** As in an `Outcome`. */
  scope?: SuppressionScope;
  /** The person left one of the provider's unsubscribe groups, or came back to it. `at` is in epoch milliseconds. */
  group?: { id: string; left: boolean; at: number };
}

/** A person's own choice, made at the provider. Unlike a `no_consent` receipt, it is no reason to suppress. */
export interface ConsentChange {
  address: string;
  /** Twilio's START, or WeChat's accept. */
  granted: boolean;
  /** Set by WeChat, where consent is to one template. */
  templateId?: string;
}

export interface Received {
  receipts: Receipt[];
  consents?: ConsentChange[];
  reply: Response;
}

export interface Webhook {
  method: string;
  /** The public URL, exactly as the provider called it. */
  url: string;
  headers: Headers;
  body: Buffer;
}

export interface Account<Settings, Secrets> {
  /** Differs between tenants and changes with the account's settings: the key for any cached token. */
  cacheKey: string;
  settings: Settings;
  secrets: Secrets;
}

// biome-ignore lint/suspicious/noExplicitAny: the registry holds providers whose settings differ
export interface Provider<C extends OutsideChannel = OutsideChannel, Settings = any, Secrets = any> {
  name: string;
  channel: C;
  /** Shown when the account is read. No setting may choose the host that is called. */
  settings: z.ZodType<Settings>;
  /** Stored encrypted and never shown. */
  secrets: z.ZodType<Secrets>;
  /** The default limit for one account. */
  perMinute: number;
  /** Its rate and its quota count each copy as a message. */
  countsCopies?: true;
  /** For providers that send on the deployment's own AWS role: what the operator must have granted the tenant. */
  identity?(settings: Settings): string;
  /** For those of them that can say what the AWS account may send. It throws if the provider will not. */
  readQuota?(): Promise<Omit<QuotaReading, 'at'>>;
  /** For providers that deduplicate: a ticket, stored before the first attempt, that makes a repeat harmless. */
  reserve?(account: Account<Settings, Secrets>): Promise<{ ticket: string } | Outcome>;
  /** Never throws for anything that the provider or the network does. */
  send(account: Account<Settings, Secrets>, message: Outgoing<C>): Promise<Outcome>;
  /** Set where receipts carry only the provider's own message id. */
  receiptsByMessageId?: true;
  /** Reads a call whose URL secret has been checked. Gives `undefined` if the provider's own signature is wrong. */
  receive?(account: Account<Settings, Secrets>, call: Webhook): Received | undefined;
}
