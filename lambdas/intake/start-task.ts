import { composer } from '../channels/compose.ts';
import type { Attached } from '../contract/attachments.ts';
import type { Audience } from '../contract/audiences.ts';
import { chainsOf } from '../contract/chains.ts';
import type { Message } from '../contract/messages.ts';
import type { TaskAction, TaskTypeName } from '../contract/tasks.ts';
import { readyList } from '../directory/lists.ts';
import type { Settings } from '../directory/tenants.ts';
import { addTaskAliases } from '../notifications/aliases.ts';
import { holdFiles } from '../notifications/attachments.ts';
import { businessKeysOf } from '../notifications/cancel-markers.ts';
import { retainedUntil } from '../notifications/create.ts';
import { TASK_KEPT } from '../notifications/retention.ts';
import { type TaskState, taskKey } from '../notifications/task-state.ts';
import { shardOf, shards } from '../platform/ids.ts';
import { log } from '../platform/log.ts';
import { invalid, orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { epochSeconds, iso, sortable } from '../platform/time.ts';
import type { Scene } from '../scenes/catalog.ts';
import { checkData } from '../scenes/check-data.ts';
import { columnReader } from '../scenes/columns.ts';
import { eventData } from '../scenes/digest-data.ts';
import { STAND_IN, scopeOf } from '../scenes/liquid/values.ts';
import { type LeasedJob, startJob } from '../scheduler/leased-jobs.ts';
import { checkTimes } from './prepare.ts';
import { maskSecrets } from './secrets.ts';
import { secretOfTask } from './task-secrets.ts';

export interface NewTask {
  /** Starting the same id again changes nothing. */
  id: string;
  type: TaskTypeName;
  settings: Settings;
  scene: Scene;
  audience: Audience;
  message: Message;
  /** The message's own, once they are checked and stored. */
  attachments?: Attached[];
  /** The paths of the secrets in its data. By default, the scene's. */
  secrets?: string[];
  /** With the scene, it names each recipient's notification. */
  key: string;
  by: string;
  name?: string;
  /** The notice or the schedule that it belongs to. */
  subject?: string;
  /** For its type's own use. */
  details?: Record<string, unknown>;
  /** Sent to all tenants, none of which may stop it. */
  operatorOnly?: true;
  perMinute?: number;
  schedule?: { cron: string; timezone: string; nextRunAt?: number };
}

/** What a task sends, and to whom. It never changes and can be large, so it is an item apart. */
export type TaskSpec = Pick<NewTask, 'audience' | 'message' | 'attachments' | 'key' | 'details'> & {
  columns?: string[];
};

/** `brief` is the JSON of the spec, with any secrets masked. `secretData` is then the JSON of its whole data. */
export type StoredSpec = Item & { brief: string; secretData?: string };

/** A task as it is first stored. The engine adds its progress. */
export interface TaskHead
  extends LeasedJob,
    Pick<NewTask, 'id' | 'type' | 'name' | 'subject' | 'operatorOnly' | 'perMinute' | 'schedule'> {
  tenant: string;
  scene: string;
  version: string;
  bizId?: string;
  createdAt: number;
  sendAt?: number;
  expiresAt?: number;
  /** Set if its data had secrets. They leave its spec when it ends, or at `until`. */
  secret?: { paths: string[]; until: number };
  /** Its state, if a command has stopped or paused it. */
  halt?: TaskState;
  history: { action: TaskAction | 'create'; by: string; at: number }[];
}

const SHARDS = 4;

export const specKey = (tenant: string, id: string): Key => ({ ...taskKey(tenant, id), sk: 'brief' });
export const taskPartitions = (tenant: string) => shards(SHARDS).map((shard) => `tasks#${tenant}#${shard}`);
export const subjectPartition = (tenant: string, subject: string) => `tasks-of#${tenant}#${subject}`;
export const schedulePartition = (tenant: string) => `schedules#${tenant}`;

/** Refuses what would fail for every recipient, while there is still a caller to tell. */
export async function checkTask(main: Table, task: NewTask) {
  const { settings, scene, audience, message } = task;
  const { tenant } = settings;
  checkTimes(message);
  if (message.draft) throw invalid('draft: cannot be used with an audience; use sendAt, and pause the task');
  const list = 'list' in audience ? await readyList(main, tenant.id, audience.list) : undefined;
  if (list && epochSeconds(message.sendAt ?? 0) >= list.ttl) {
    throw invalid(`sendAt: must be before the list expires, at ${iso(list.ttl * 1000)}`);
  }
  const { columns = [] } = list ?? {};
  const data = JSON.stringify(message.data ?? {});
  if (!list) await checkData(scene, data);
  const scope = scopeOf(eventData(scene, data, message));
  const cells = Object.keys(columnReader(scene, columns)(columns)).map((name) => [name, STAND_IN]);
  for (const holder of [scope, ...(scene.digest ? (scope.events as object[]) : [])]) {
    Object.assign(holder, Object.fromEntries(cells));
  }
  const compose = composer({ settings, scene }, scope, {
    bizId: message.bizId,
    onlyChecks: true,
    standIns: list && ['cells'],
  });
  for (const { channel } of chainsOf(scene.channels).flat()) {
    const result = await orProblem(() => compose(channel, { id: 'user' }));
    // Other faults can depend on the recipient, and are listed with those that have them.
    if (!(result instanceof Problem)) continue;
    if (/^(data|tenant)\b/.test(result.message) || ['invalid_address', 'identity_not_granted'].includes(result.code))
      throw result;
  }
  return { columns: list?.columns, secret: secretOfTask(task, columns) };
}

/** Lets a cancel by key find a task until `ttl`. A schedule's own alias leads to no notification: its runs have those. */
export async function keepTaskAliases(
  main: Table,
  { tenant, id, type, scene }: Pick<TaskHead, 'tenant' | 'id' | 'type' | 'scene'>,
  { key, message }: Pick<TaskSpec, 'key' | 'message'>,
  ttl: number | undefined,
): Promise<void> {
  if (type !== 'send' && type !== 'schedule') return;
  await addTaskAliases(main, { tenant, id, scene, ttl }, type === 'send' ? key : id, businessKeysOf(message));
}

/** Stores a task, which is then sure to run. Gives false if its id was taken. */
export async function startTask(services: Needs<'main' | 'queues' | 'retention'>, task: NewTask): Promise<boolean> {
  const { main } = services;
  const { id, type, settings, scene, audience, attachments, key, details, subject, schedule } = task;
  const tenant = settings.tenant.id;
  const { columns, secret } = await checkTask(main, task);
  const { to: _, attachments: _given, sendAt, ...message } = task.message;
  const createdAt = Date.now();
  const order = sortable(createdAt) + id;
  const ttl = schedule ? undefined : retainedUntil(Math.max(services.retention, TASK_KEPT), sendAt);

  await keepTaskAliases(main, { tenant, id, type, scene: scene.code }, { key, message }, ttl);
  if (attachments) await holdFiles(main, tenant, attachments, { task: id }, ttl);
  const lasting = secret ? { ...message, data: maskSecrets(message.data, secret.paths).masked } : message;
  await main.replace<StoredSpec>(undefined, {
    ...specKey(tenant, id),
    brief: JSON.stringify({ audience, message: lasting, attachments, key, details, columns } satisfies TaskSpec),
    secretData: secret && JSON.stringify(message.data),
    ttl,
  });

  const secondKey = schedule ? schedulePartition(tenant) : subject && subjectPartition(tenant, subject);
  const head: TaskHead = {
    ...taskKey(tenant, id),
    ...{
      id,
      tenant,
      type,
      name: task.name,
      subject,
      operatorOnly: task.operatorOnly,
      perMinute: task.perMinute,
      schedule,
    },
    ...{ scene: scene.code, version: scene.version, lane: scene.lane, bizId: message.bizId },
    ...{ createdAt, sendAt, expiresAt: message.expiresAt, secret, ttl },
    ...{ lookupKey: taskPartitions(tenant)[shardOf(id, SHARDS)], lookupOrder: order },
    ...(secondKey && { secondKey, secondOrder: order }),
    history: [{ action: 'create', by: task.by, at: createdAt }],
    at: schedule?.nextRunAt ?? Math.max(createdAt, sendAt ?? 0),
  };
  const written = await startJob(services, head, { hops: 2, prompt: true });
  log(written ? 'task_accepted' : 'duplicate', { tenant, id });
  return written;
}
