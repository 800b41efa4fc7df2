import type { AnnouncementView } from '../../../lambdas/contract/announcements.ts';
import type { NoticeView, RecipientState } from '../../../lambdas/contract/notices.ts';
import type { DeliveryStatus, OUTCOMES, Status } from '../../../lambdas/contract/notifications.ts';
import type { Lanes } from '../../../lambdas/contract/operations.ts';
import type { TaskStatus } from '../../../lambdas/contract/tasks.ts';
import type { Scope } from '../../../lambdas/contract/tenants.ts';
import {
  CHANNELS,
  type Channel,
  type ContentType,
  type Lane,
  type Priority,
} from '../../../lambdas/contract/vocabulary.ts';
import { describeProblem, PROBLEMS } from './problems.ts';
import { type PlainPhrase, t } from './translate.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const TERMS: Record<Channel | Lane | Priority | ContentType | Scope, PlainPhrase> = {
  in_app: 'Inbox',
  sms: 'SMS',
  email: 'Email',
  app_push: 'App push',
  mini_program: 'Mini program',
  transactional: 'Transactional',
  system: 'System',
  marketing: 'Marketing',
  low: 'Low',
  normal: 'Normal',
  high: 'High',
  urgent: 'Urgent',
  text: 'Plain text',
  markdown: 'Markdown',
  json: 'JSON',
  send: 'Send',
  read: 'Read only',
  admin: 'Admin',
};
export type Term = keyof typeof TERMS;

export const term = (code: Term) => t(TERMS[code]);
export const termOptions = <T extends Term>(codes: readonly T[]) => codes.map((code) => [code, term(code)] as const);

export type StatusTerm =
  | Status
  | DeliveryStatus
  | TaskStatus
  | AnnouncementView['status']
  | NoticeView['status']
  | RecipientState
  | Lanes['items'][number]['state']
  | ('held' | 'up' | 'degraded' | 'down' | 'active' | 'inactive');

export const STATES: Record<StatusTerm, [PlainPhrase, Tone]> = {
  draft: ['Draft', 'plain'],
  scheduled: ['Scheduled', 'info'],
  held: ['Held', 'warn'],
  standby: ['Standby', 'plain'],
  pending: ['Pending', 'info'],
  sending: ['Sending', 'info'],
  sent: ['Sent', 'good'],
  delivered: ['Delivered', 'good'],
  skipped: ['Skipped', 'warn'],
  failed: ['Failed', 'bad'],
  final_failed: ['Failed for good', 'bad'],
  unknown: ['Unknown', 'warn'],
  digested: ['In a digest', 'good'],
  cancelled: ['Cancelled', 'plain'],
  recalled: ['Recalled', 'plain'],
  expired: ['Expired', 'plain'],
  init: ['Starting', 'info'],
  processing: ['Running', 'info'],
  paused: ['Paused', 'warn'],
  cancelling: ['Cancelling', 'info'],
  recalling: ['Recalling', 'info'],
  success: ['Succeeded', 'good'],
  partial_success: ['Partly succeeded', 'warn'],
  published: ['Published', 'good'],
  withdrawn: ['Withdrawn', 'plain'],
  open: ['In progress', 'info'],
  closing: ['Closing', 'info'],
  closed: ['Closed', 'plain'],
  expanded: ['Not delivered', 'warn'],
  read: ['Read', 'info'],
  acknowledged: ['Acknowledged', 'good'],
  flowing: ['Flowing', 'good'],
  behind: ['Behind', 'bad'],
  yielding: ['Giving way', 'warn'],
  degraded: ['Degraded', 'warn'],
  up: ['Healthy', 'good'],
  down: ['Down', 'bad'],
  active: ['Active', 'good'],
  inactive: ['Inactive', 'plain'],
};

const OUTCOME_REASONS: Record<(typeof OUTCOMES)[number], PlainPhrase> = {
  sent: 'The provider accepted it.',
  retry: 'The provider could not take it just then.',
  unknown: 'The provider gave no answer, so it may or may not have gone out.',
  provider_fault: 'The provider refused the account or its settings.',
  bad_message: 'The provider refused the message itself.',
  dead_address: 'The address does not exist or no longer works.',
  no_consent: 'The recipient has not agreed to these messages.',
  provider_down: 'The provider account is down.',
};

const REASONS = new Map<string, PlainPhrase>(
  Object.entries({
    ...OUTCOME_REASONS,
    user_inactive: 'The user is inactive.',
    opted_out: 'The user switched this channel off.',
    not_opted_in: 'The user has not switched this channel on.',
    no_address: 'The user has no address for this channel.',
    no_provider: 'No provider account is set up for this channel.',
    suppressed: 'The address is on the suppression list.',
    not_needed: 'An earlier channel in the chain got through.',
    already_read: 'The user had already read it in the inbox.',
    expired: 'It expired before it could be sent.',
    quiet_hours: "Held until the user's quiet hours end.",
    marketing_throttle: 'Held by the marketing throttle.',
    user_limit: 'The user had reached their limit for the minute.',
    provider_limit: "Waiting for room in the provider's rate limit.",
    daily_quota: "Waiting, since the rest of the provider's daily quota is kept for more urgent messages.",
    digest_changed: 'An event of this digest was cancelled, so it is being written again.',
    awaiting_receipt: 'Waiting for a receipt from the channel before it.',
    failover: 'Moving to the next provider account.',
    undelivered: 'The provider reported that it did not arrive.',
    complaint: 'The recipient reported it as spam.',
    unknown_user: 'There is no such user.',
    removed: 'The user was removed.',
    unsubscribed: 'The user had left the topic.',
    duplicate: 'The user had been sent this already.',
    cancelled: 'Cancelled',
    recalled: 'Recalled',
    manual: 'Added by hand.',
    marketing_paused: 'Held by a pause of marketing. It goes out once that has ended.',
    task_paused: 'Held while its task is paused.',
    large_attachments: 'Waiting while other large attachments are sent.',
    channel_off: 'This channel is not deployed.',
    not_pending: 'The notice no longer awaits this user.',
    erased: 'The user was erased.',
    outcome_unknown: 'The provider gave no answer. It may have gone out, so it is never repeated.',
    retries_used_up: 'Belfry had a fault of its own, and ran out of retries.',
  } as const),
);

/** Words for a code. `detail` is the API's own sentence about it, if there is one. A provider's code stays as it is. */
export function explain(code: string, detail = code): string {
  const phrase = REASONS.get(code) ?? (detail === code && Object.hasOwn(PROBLEMS, code) && PROBLEMS[code]);
  if (phrase) return t(phrase);
  // A task reports a delivery as `channel: reason`, and then perhaps the provider's code.
  const [, name, reason = '', providerCode] = /^(\w+): ([^:\s]+)(?:: (.*))?$/.exec(detail) ?? [];
  const channel = CHANNELS.find((each) => each === name);
  if (channel)
    return (
      t('{subject}: {cause}', { subject: term(channel), cause: explain(reason) }) +
      (providerCode ? ` (${providerCode})` : '')
    );
  if (/^\w+: the provider gave no answer/.test(detail)) return explain('outcome_unknown');
  if (detail.startsWith('This is not a user')) return explain('unknown_user');
  if (detail.startsWith('Belfry could not finish')) return t('Belfry had a fault of its own.');
  return detail.includes(' ') ? describeProblem(detail, code) : detail;
}

/** A label or a hint from a channel's descriptor. A test checks that each has its translation. */
export const channelWords = (text: string) => t(text as PlainPhrase);
