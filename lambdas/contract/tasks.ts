import * as z from 'zod';
import { Audience } from './audiences.ts';
import { paging, slug, text, timestamp, timezone } from './fields.ts';
import { Message } from './messages.ts';
import { LANES } from './vocabulary.ts';

/** A `schedule` sends nothing itself: it starts a `send` each time its cron expression comes round. */
export const TASK_TYPES = ['send', 'notice', 'schedule'] as const;
export type TaskTypeName = (typeof TASK_TYPES)[number];

export const TASK_STATUSES = [
  'init',
  'scheduled',
  'processing',
  'paused',
  'cancelling',
  'recalling',
  'success',
  'partial_success',
  'failed',
  'cancelled',
  'recalled',
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const TASK_ACTIONS = ['pause', 'resume', 'cancel', 'recall', 'retry'] as const;
export type TaskAction = (typeof TASK_ACTIONS)[number];

export const TaskRequest = Message.omit({ to: true, draft: true }).extend({
  scene: slug,
  audience: Audience,
  name: text(200).optional().describe('A label for people.'),
  perMinute: z.int().min(100).max(600_000).optional().describe('Recipients a minute; 30,000 by default.'),
  cron: text(100)
    .optional()
    .describe('Five fields. `sendAt` and `expiresAt` then say when the schedule begins and ends.'),
  timezone: timezone.optional().describe("Of `cron`; by default the tenant's, or else UTC."),
});
export type TaskRequest = z.output<typeof TaskRequest>;

/** `GET /v1/tasks` */
export const TaskQuery = z.strictObject({
  ...paging,
  type: z.enum(TASK_TYPES).optional(),
  subject: z.string().max(128).optional().describe('The id of a schedule or a notice, for the tasks that it started.'),
  status: z.enum(TASK_STATUSES).optional(),
  search: text(200).optional().describe('Part of its name, scene, business id or id, in any case.'),
});
export type TaskQuery = z.output<typeof TaskQuery>;

export const TaskStarted = z.object({ id: z.string() });

export const TaskView = z.object({
  id: z.string(),
  type: z.enum(TASK_TYPES),
  name: z.string().optional(),
  scene: z.string(),
  lane: z.enum(LANES),
  bizId: z.string().optional(),
  subject: z.string().optional().describe('The id of the notice or the schedule that started it.'),
  status: z.enum(TASK_STATUSES),

  total: z.int().describe('Grows until `expanded` is true.'),
  expanded: z.boolean(),
  succeeded: z.int(),
  failed: z.int(),
  retryable: z
    .int()
    .optional()
    .describe('The most that a retry would try again: it skips any recalled or sent since. Left out of lists.'),
  accepted: z.int().describe('How many recipients have a notification, whatever has become of it.'),
  skipped: z.int(),
  pending: z.int(),
  batches: z.int(),
  currentBatch: z.int().describe('How many batches have been started.'),
  failedBatches: z.int().describe('How many batches have a recipient that failed.'),
  retries: z.int(),
  nextRetryAt: timestamp.optional(),
  lastError: z.string().optional(),

  createdAt: timestamp,
  sendAt: timestamp.optional(),
  expiresAt: timestamp.optional(),
  startedAt: timestamp.optional(),
  finishedAt: timestamp.optional(),
  cron: z.string().optional(),
  timezone: z.string().optional(),
  nextRunAt: timestamp.optional(),

  history: z.array(z.object({ action: z.enum(['create', ...TASK_ACTIONS]), by: z.string(), at: timestamp })),
  audience: z.record(z.string(), z.unknown()).optional().describe('Left out of lists.'),
  message: z.record(z.string(), z.unknown()).optional().describe('Left out of lists.'),
});
export type TaskView = z.output<typeof TaskView>;

export const TaskFailure = z.object({
  user: z.string(),
  row: z.int().optional().describe('In the uploaded list.'),
  batch: z.int(),
  code: z.string(),
  reason: z.string(),
});
export type TaskFailure = z.output<typeof TaskFailure>;
