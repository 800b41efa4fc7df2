import { checkWording, wordingIn } from '../announcements/wording.ts';
import type { Audience } from '../contract/audiences.ts';
import type { NewNotice } from '../contract/notices.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { readyList } from '../directory/lists.ts';
import type { Tenant } from '../directory/tenants.ts';
import { NOTICE_PREFIX } from '../notifications/notification.ts';
import { creationId, fingerprint } from '../platform/ids.ts';
import { invalid } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { MAX_AHEAD, sortable } from '../platform/time.ts';
import { addHistory, type HistoryEntry, loadNotice, type Notice, noticeKey, noticePartition } from './notice.ts';
import { newRound } from './round.ts';
import { storeScene } from './scene.ts';
import { reach } from './spread.ts';

type SendingNotice = Needs<'main' | 'queues' | 'retention'>;

export interface NoticeCall {
  by: string;
  idempotencyKey?: string;
}

/** A call that is repeated with its key gives the same id. It is each recipient's sort key, and as long as any other. */
export const newNoticeId = (tenant: Tenant, idempotencyKey: string | undefined) =>
  NOTICE_PREFIX + creationId(tenant.id, 'notice', idempotencyKey).slice(NOTICE_PREFIX.length);

export async function sendNotice(
  services: SendingNotice,
  tenant: Tenant,
  id: string,
  request: NewNotice,
  call: NoticeCall,
): Promise<Notice> {
  const { main } = services;
  const stored = await main.get<Notice>(noticeKey(tenant.id, id));
  const notice = stored ?? (await newNotice(main, tenant, id, request, call.by));
  const round = { ...newRound(notice, 'spread', notice.taskId, call.by), audience: request.audience };
  return reach(
    services,
    round,
    async () => stored ?? (await main.replace(undefined, notice)) ?? loadNotice(main, tenant.id, id),
  );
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
    history: [sendingEntry('sent', taskId, audience, by)],
  };
}

/** Gives the id of the task that reaches them. Whoever is a recipient already is left as they are. */
export async function addRecipients(services: SendingNotice, notice: Notice, audience: Audience, call: NoticeCall) {
  await checkAudience(services.main, notice.owner, audience);
  const taskId = creationId(notice.owner, `recipients of ${notice.sk}`, call.idempotencyKey);
  const round = { ...newRound(notice, 'spread', taskId, call.by), audience };
  await reach(services, round, () =>
    addHistory(services.main, notice, sendingEntry('added', taskId, audience, call.by)),
  );
  return taskId;
}

/** Ids are only counted here: each recipient's own entry names the task that brought them in. */
function sendingEntry(action: 'sent' | 'added', taskId: string, audience: Audience, by: string): HistoryEntry {
  const described = 'users' in audience ? { users: audience.users.length } : audience;
  return { id: taskId, action, at: Date.now(), by, taskId, audience: described };
}

async function checkAudience(main: Table, owner: string, audience: Audience): Promise<void> {
  if (owner === ALL_TENANTS && ('users' in audience || 'list' in audience)) {
    throw invalid('audience: must be all, where or topic for all tenants, since users and lists belong to one');
  }
  if ('list' in audience) await readyList(main, owner, audience.list);
}
