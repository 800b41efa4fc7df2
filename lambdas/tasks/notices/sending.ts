import pMap from 'p-map';
import type { Audience } from '../../contract/audiences.ts';
import type { NewNotice } from '../../contract/notices.ts';
import { ALL_TENANTS } from '../../contract/vocabulary.ts';
import { readyList } from '../../directory/lists.ts';
import { loadSettings, type Tenant } from '../../directory/tenants.ts';
import { NOTICE_PREFIX } from '../../inbox/row.ts';
import { checkWording, wordingIn } from '../../inbox/wording.ts';
import { startTask } from '../../intake/start-task.ts';
import { creationId, fingerprint } from '../../platform/ids.ts';
import { invalid } from '../../platform/problem.ts';
import type { Needs } from '../../platform/services.ts';
import type { Table } from '../../platform/table.ts';
import { DAY, sortable } from '../../platform/time.ts';
import { loadScene } from '../../scenes/catalog.ts';
import { addDeed, type Deed, type Notice, noticeKey, noticePartition } from './notice.ts';
import { newRound, type Progress, type Round, startRound } from './round.ts';
import { storeScene, templateData } from './scene.ts';

type Sending = Needs<'main' | 'queues' | 'retention'>;

export interface Call {
  by: string;
  idempotencyKey?: string;
}

const TENANTS_A_STEP = 200;
const MAX_AHEAD = 366 * DAY;

/** Every step can be repeated, so a call that broke off is finished by repeating it with its key. */
export async function sendNotice(services: Sending, tenant: Tenant, request: NewNotice, call: Call): Promise<Notice> {
  const { main } = services;
  // It is the sort key of each recipient's row, and so as long as any other.
  const id = NOTICE_PREFIX + creationId(tenant.id, 'notice', call.idempotencyKey).slice(NOTICE_PREFIX.length);
  const { item } = await main.change<Notice>(noticeKey(tenant.id, id), (stored) =>
    stored ? undefined : newNotice(main, tenant, id, request, call.by),
  );
  const notice = item as Notice;
  if (notice.status !== 'open') return notice;
  const ahead = notice.remindAt.filter((at) => at > Date.now());
  await pMap(ahead, (at) => startRound(services, newRound(notice, 'remind', String(at), 'schedule', at)));
  await reach(services, notice, notice.taskId, request.audience, call.by);
  return notice;
}

async function newNotice(main: Table, tenant: Tenant, id: string, request: NewNotice, by: string): Promise<Notice> {
  const { audience, deadline, channels = [], remindAt = [], category = 'notices' } = request;
  const createdAt = Date.now();
  if (deadline !== undefined && deadline <= createdAt) throw invalid('deadline: must be in the future');
  if (remindAt.some((at) => at <= createdAt || at > createdAt + MAX_AHEAD)) {
    throw invalid('remindAt: must be times within the next year');
  }
  checkWording(wordingIn(request));
  await checkAudience(main, tenant.id, audience);
  const { version } = await storeScene(main, tenant, { ...request, category });
  const taskId = fingerprint(tenant.id, id);
  const listing = { lookupKey: noticePartition(tenant.id), lookupOrder: sortable(createdAt) + id };
  return {
    ...{ ...noticeKey(tenant.id, id), ...listing, ...wordingIn(request), owner: tenant.id, status: 'open' },
    ...{ category, channels, version, taskId, deadline, createdAt },
    remindAt: [...new Set(remindAt)].sort((a, b) => a - b),
    history: [sendingDeed('sent', taskId, audience, by)],
  };
}

/** Gives the id of the task that reaches them. Whoever is a recipient already is left as they are. */
export async function addRecipients(services: Sending, notice: Notice, audience: Audience, call: Call) {
  await checkAudience(services.main, notice.owner, audience);
  const taskId = creationId(notice.owner, `recipients of ${notice.sk}`, call.idempotencyKey);
  await addDeed(services.main, notice, sendingDeed('added', taskId, audience, call.by));
  await reach(services, notice, taskId, audience, call.by);
  return taskId;
}

/** Ids are only counted here: each recipient's own entry names the task that brought them in. */
function sendingDeed(action: 'sent' | 'added', taskId: string, audience: Audience, by: string): Deed {
  const described = 'users' in audience ? { users: audience.users.length } : audience;
  return { id: taskId, action, at: Date.now(), by, taskId, audience: described };
}

async function checkAudience(main: Table, owner: string, audience: Audience): Promise<void> {
  if (owner === ALL_TENANTS && ('users' in audience || 'list' in audience)) {
    throw invalid('audience: must be all, where or topic for all tenants, since users and lists belong to one');
  }
  if ('list' in audience) await readyList(main, owner, audience.list);
}

function reach(services: Sending, notice: Notice, taskId: string, audience: Audience, by: string) {
  const round = { ...newRound(notice, 'spread', taskId, by), audience };
  return notice.owner === ALL_TENANTS ? startRound(services, round) : sendIn(services, notice, round, notice.owner);
}

/** Starts the same task in the next tenants. */
export async function spreadStep(services: Sending, notice: Notice, round: Round): Promise<Progress> {
  if (notice.status !== 'open') return { done: true };
  const query = { index: 'lookup', partition: 'tenants', from: round.tenant, limit: TENANTS_A_STEP } as const;
  const { items, next } = await services.main.query<{ lookupOrder: string }>(query);
  await pMap(items, ({ lookupOrder }) => sendIn(services, notice, round, lookupOrder), { concurrency: 8 });
  return next ? { tenant: String(next.lookupOrder) } : { done: true };
}

async function sendIn(services: Sending, notice: Notice, { id, by, audience }: Round, tenant: string): Promise<void> {
  const { main } = services;
  const [settings, scene] = await Promise.all([loadSettings(main, tenant), loadScene(main, tenant, notice.version)]);
  await startTask(services, {
    ...{ id, type: 'notice', settings, scene, audience, by, key: notice.sk, subject: notice.sk },
    name: [...notice.title].slice(0, 100).join(''),
    message: { data: templateData(notice) },
    details: { owner: notice.owner },
    operatorOnly: notice.owner === ALL_TENANTS || undefined,
  });
}
