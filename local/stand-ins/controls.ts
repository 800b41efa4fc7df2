import type { OutsideChannel } from '../../lambdas/contract/vocabulary.ts';
import type { StandInQuota } from './quota.ts';
import type { Published, SentItem, StandInReceiptKind, StandInRefusal } from './stand-in.ts';

export interface Mode {
  /** `down` answers every call with the provider's 503. */
  mode: 'ok' | 'down';
  latencyMs?: number;
}

/**
 * What a stand-in does with a send.
 * - `ok` accepts it.
 * - `hang` accepts it and never answers, so the sender waits out its 8 seconds. `drop` accepts it and closes the
 *   connection, which gives the same unknown outcome at once. Either way the message is in `sent`.
 * - A refusal that the provider does not have is given as `bad_message`.
 * - `{status, body}` refuses with exactly that answer.
 */
export type Scripted =
  'ok' | 'hang' | 'drop' | StandInRefusal | { status: number; body?: unknown; headers?: Record<string, string> };

/** Picks sends by each field that is given. */
export type Match = Partial<Pick<SentItem, 'channel' | 'provider' | 'to' | 'account' | 'from'>>;

export interface DemoAccount {
  /** The provider's name. */
  id: string;
  provider: string;
  settings: Record<string, unknown>;
  secrets: Record<string, string>;
}

export interface StandIns {
  /** A call to https://HOST/PATH is served at `<url>/HOST/PATH`. */
  url: string;
  /** Every accepted message, oldest first. */
  sent: SentItem[];
  /** Every message to an SNS topic. */
  published: Published[];
  /** Every send that was refused by a script, a quota or `down`. While down, WeChat, FCM and JPush may fail before one. */
  refused: SentItem[];
  /** Sets every provider of a channel, replacing their own modes. */
  setMode(channel: OutsideChannel, mode: Mode): void;
  isDown(channel: OutsideChannel): boolean;
  setProviderMode(provider: string, mode: Mode): void;
  /** What a provider accepts for each of its accounts from now on. It throttles the rest. See `AMPLE` for the default. */
  setQuota(provider: string, quota: Partial<StandInQuota>): void;
  /**
   * Gives the next matching sends these answers, one each; later ones are accepted. The oldest matching script wins.
   * `script({ to: 'tok-busy' }, 'unavailable')` is one 503 for one device.
   */
  script(match: Match, ...answers: Scripted[]): void;
  /** Answers every send that no script matches. */
  decide(answer: (item: SentItem) => Scripted): void;
  /** Makes the access tokens that WeChat or FCM has issued invalid. */
  revokeTokens(provider: 'wechat' | 'fcm'): void;
  /**
   * Reports on a sent item as its provider would, signed, and gives the receiver's answer. Nothing is reported unasked.
   * SES goes through `putEvent` and needs no URL; Twilio's status goes to the message's own callback.
   * With `copy`, the receipt is about that address in `cc` or `bcc`.
   * Throws for a kind that the provider does not report, and for a URL that is not on loopback.
   */
  sendReceipt(
    item: SentItem,
    kind: StandInReceiptKind,
    receiptUrl?: string,
    copy?: string,
  ): Promise<Response | undefined>;
  /** Drops all modes, quotas and scripts. What was sent stays. */
  reset(): void;
  /** Working accounts for any tenant id, in failover order. They are the same on every start. */
  demoAccounts(tenant: string): Record<OutsideChannel, DemoAccount[]>;
  close(): Promise<void>;
}
