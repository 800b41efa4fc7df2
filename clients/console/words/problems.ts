// The API words its errors in English, and for programs. These are the console's words for them.
import { ApiRefusal } from '../api.ts';
import { appearance } from '../appearance.ts';
import { type PlainPhrase, t } from './translate.ts';

export const PROBLEMS: Record<string, PlainPhrase> = {
  unknown_user: 'There is no such user.',
  inactive_user: 'The user is inactive.',
  unknown_scene: 'There is no such scene.',
  unknown_tenant: 'There is no such tenant.',
  wrong_source: 'This source may not send as this tenant.',
  wrong_tenant: 'This source may not send as this tenant.',
  invalid_request: 'A value is not valid.',
  invalid_data: "The data does not fit the scene's schema.",
  missing_variable: 'The data lacks a value that a template needs.',
  render_failed: 'A template could not be filled in.',
  invalid_template: 'A template has a mistake.',
  invalid_schema: 'The schema is not valid.',
  breaks_scene: 'A scene would stop working.',
  in_use: 'It is still in use.',
  invalid_address: 'This is not a valid address.',
  identity_not_granted: 'The operator has not granted this sender to the tenant.',
  attachments_not_carried: 'None of the channels can carry attachments.',
  too_large: 'It is too large.',
  user_too_large: 'It is too large.',
  export_too_large: 'It is too large.',
  inbox_full: "The user's inbox is full.",
  too_many_announcements: 'There are too many already. Remove one first.',
  too_many_keys: 'There are too many already. Remove one first.',
  too_many_parts: 'There are too many already. Remove one first.',
  too_many_scenes: 'There are too many already. Remove one first.',
  being_erased: 'This user is being erased.',
  being_removed: 'This tenant is being removed.',
  tenant_exists: 'A tenant with this id exists already.',
  version_conflict: 'Someone else has changed it meanwhile.',
  wrong_task_status: 'Its status does not allow this.',
  wrong_task_type: 'Its status does not allow this.',
  not_closed: 'Its status does not allow this.',
  published: 'This cannot change once it is published.',
  withdrawn: 'It has been withdrawn.',
  notice_closed: 'The notice has been closed.',
  not_failed: 'Nothing has failed that could be retried.',
  secret_gone: 'Its secret is no longer stored. Send a new message.',
  attachment_gone: 'An attachment is no longer stored.',
  unknown_list: 'The uploaded list is no longer stored.',
  list_not_ready: 'The uploaded list is not ready.',
  ambiguous_phone: "The list's phone number has no country code, and could be another's.",
  not_found: 'It does not exist, or no longer does.',
  forbidden: 'Ask for a key with more rights.',
  throttled: 'The server is busy. Try again in a moment.',
  internal: 'It is safe to try again.',
};

const ENCODING_ADVICE = /Save the file as "CSV UTF-8", or declare.*/;

/** Faults that share a code, or come with none. */
const FAULTS: [RegExp, PlainPhrase][] = [
  [ENCODING_ADVICE, 'Save the file as "CSV UTF-8", or choose its encoding.'],
  [/is a workbook/, 'Save the file as "CSV UTF-8", or choose its encoding.'],
  [/file is empty/, 'The file is empty.'],
  [/has a user_id column/, 'The file has no user_id column.'],
  [/^is (required|empty)|must not be empty/, 'This is required.'],
  [/in the future|later than/, 'This time is too early.'],
  [/a year ahead|the next year/, 'This must be within the next year.'],
  [/not a possible number/, 'This is not a phone number. Begin it with + and its country code.'],
  [/not one valid address/, 'This is not a valid address.'],
  [/five fields|never comes round/, 'This must be a cron expression of five fields that comes round.'],
  [/^Too big|at most \d/, 'It is too large.'],
  [/^Too small/, 'It is too small.'],
];

const FIELDS = new Map<string, PlainPhrase>([
  ['email', 'Email address'],
  ['phone', 'Phone'],
  ['locale', 'Locale'],
  ['timezone', 'Time zone'],
  ['expiresAt', 'Expires'],
  ['sendAt', 'Start at'],
  ['publishAt', 'Publish at'],
  ['deadline', 'Deadline'],
  ['remindAt', 'Remind at'],
  ['cron', 'Repeat'],
  ['title', 'Title'],
  ['link', 'Link'],
  ['category', 'Category'],
  ['to', 'Recipients'],
]);

/** A field by its label, if it has one, and what is said about it. */
function readFault(fault: string) {
  const [, path = '', rule = ''] = /^(?:([\w.-]+): )?(.*)$/s.exec(fault) ?? [];
  const label = FIELDS.get(path.replace(/^users\.0\./, ''));
  return { field: label ? t(label) : path, rule };
}

function rewordFault(fault: string): string {
  const { field, rule } = readFault(fault);
  const cause = rule.replace(ENCODING_ADVICE, t('Save the file as "CSV UTF-8", or choose its encoding.'));
  return field ? t('{subject}: {cause}', { subject: field, cause }) : cause;
}

/** Keeps the field and the value that a fault names, and says the rest in the reader's language. */
function translateFault(fault: string, code = 'invalid_request'): string {
  const { field, rule } = readFault(fault);
  const subject = [field, /^"[^"]*"/.exec(rule)?.[0]].filter(Boolean).join(' ');
  const common = FAULTS.find(([pattern]) => pattern.test(rule))?.[1];
  const phrase = (code === 'invalid_request' && common) || (Object.hasOwn(PROBLEMS, code) && PROBLEMS[code]);
  // English that says what is wrong beats a translation that does not.
  if (!phrase) return fault;
  const cause = t(phrase);
  return subject ? t('{subject}: {cause}', { subject, cause }) : cause;
}

export function describeProblem(detail: string, code?: string): string {
  const faults = detail.split(/; (?=[\w.-]+: )/);
  if (appearance.language === 'en') return faults.map(rewordFault).join('; ');
  return faults.map((fault) => translateFault(fault, code)).join(' ');
}

/** The console's own errors are in the reader's language already. */
export const describeError = (error: Error) =>
  error instanceof ApiRefusal && error.code ? describeProblem(error.message, error.code) : error.message;
