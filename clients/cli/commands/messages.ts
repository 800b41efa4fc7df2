import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { type Client, createClient, type MessageInput, type NotificationJson } from '../../sdk/client.ts';
import { BelfryError } from '../../sdk/error.ts';
import { type AttachOptions, uploadAttachments } from '../attachments.ts';
import { type CommandContext, connected, type Limited, limitOption } from '../context.ts';
import { EXIT, usage } from '../failure.ts';
import { count, messageOptions } from '../inputs.ts';
import { columns, fields, remark, table } from '../output.ts';

const WAIT_MS = 60_000;

const channelsOf = ({ deliveries }: NotificationJson) =>
  deliveries.map(({ channel, status, reason }) => `${channel} ${status}${reason ? ` (${reason})` : ''}`).join(', ');
const lineOf = (each: NotificationJson) => [
  each.createdAt,
  each.id,
  each.user,
  each.scene,
  each.status,
  channelsOf(each),
];

function describe({ deliveries, attachments, ...rest }: NotificationJson): string {
  const rows = deliveries.flatMap(({ channel, status, reason, nextAttemptAt, attempts }) => [
    [channel, status, reason, nextAttemptAt && `next at ${nextAttemptAt}`],
    ...attempts.map(({ at, provider, outcome, code }) => ['', outcome, code, `${provider} at ${at}`]),
  ]);
  return `${fields({ ...rest, attachments: attachments?.map(({ filename }) => filename).join(', ') })}\n\n${columns(rows)}`;
}

async function outcomeOf(client: Client, id: string, deadline: number): Promise<NotificationJson> {
  for (;;) {
    const notification = await client.notifications.get(id);
    if (notification.status !== 'pending' || Date.now() > deadline) return notification;
    await sleep(300);
  }
}

export function addSend(program: Command): void {
  type SendFlags = Omit<MessageInput, 'scene'> & AttachOptions & { wait?: true };
  messageOptions(program.command('send <scene> [users...]').description('send a scene to up to 100 users'))
    .option('--priority <priority>', 'low, normal, high or urgent')
    .option('--wait', "wait up to a minute for each channel's outcome; fails unless it was sent or skipped")
    .action(
      connected(async ({ client, print }, scene: string, users: string[], { wait, attach, ...message }: SendFlags) => {
        const attachments = await uploadAttachments(client, attach);
        const accepted = await client.send({ ...message, scene, attachments, to: users.length ? users : undefined });
        if (!wait) return print(accepted, table(accepted.notifications, ['id', 'user', 'scene', 'duplicate']));
        const deadline = Date.now() + WAIT_MS;
        const notifications = [];
        for (const { id, duplicate } of accepted.notifications) {
          notifications.push({ ...(await outcomeOf(client, id, deadline)), duplicate });
        }
        const rows = notifications.map((each) => [
          ...lineOf(each).slice(1),
          each.duplicate ? 'duplicate: not sent again' : '',
        ]);
        print({ notifications }, columns(rows));
        const unsent = ['pending', 'final_failed', 'unknown'];
        if (notifications.some(({ status }) => unsent.includes(status))) process.exitCode = EXIT.failed;
      }),
    );
}

async function printLanes({ client, print }: CommandContext): Promise<void> {
  const lanes = await client.lanes.get();
  const rows = lanes.items.map(({ lane, state, backlog }) => ({ lane, state, ...backlog }));
  print(
    lanes,
    table(
      rows,
      rows[0]?.waiting === undefined ? ['lane', 'state'] : ['lane', 'state', 'waiting', 'inFlight', 'delayed', 'dead'],
    ),
  );
}

interface SearchFlags {
  user?: string;
  bizId?: string;
}

export function addStatus(program: Command): void {
  program
    .command('status [id]')
    .description("show a notification's channels and attempts; with nothing named, each lane's state")
    .option('--user <id>', "list this user's notifications")
    .option('--biz-id <id>', 'list the notifications about this business id')
    .addOption(limitOption())
    .action(
      connected(async (context, id: string | undefined, { limit, ...search }: SearchFlags & Limited) => {
        const { client, target, print, printList } = context;
        if (id) return client.notifications.get(id).then((found) => print(found, describe(found)));
        if (search.user ?? search.bizId) {
          return printList(client.notifications.list(search), limit, [
            'createdAt',
            'id',
            'user',
            'scene',
            'status',
            'title',
          ]);
        }
        return printLanes(context).catch((error) => {
          if (error.code !== 'tenant_required') throw error;
          return printLanes({ ...context, client: createClient({ ...target, tenant: '*' }) });
        });
      }),
    );
}

/** The newest page of what is followed, each item with the line that stands for its present state. */
async function newest(client: Client, search: SearchFlags) {
  const following = search.user ?? search.bizId;
  const [notifications, refused] = await Promise.all([
    (following ? client.notifications.list(search) : client.failures.list()).page(),
    client.refusedEvents.list(search).page(),
  ]);
  return [
    ...notifications.items.map((item) => ({ item, line: [...lineOf(item), item.title, item.readAt && 'read'] })),
    ...refused.items.map((item) => ({
      item,
      line: [item.refusedAt, item.id, item.detailType, 'refused', item.reason],
    })),
  ]
    .map(({ item, line }) => ({ item, line: columns([line]) }))
    .sort((a, b) => (a.line < b.line ? -1 : 1));
}

export function addTail(program: Command): void {
  program
    .command('tail [user]')
    .description("follow a user's notifications and refused events; with no user, the tenant's failures and refusals")
    .option('--biz-id <id>', 'follow this business id instead')
    .option('-n, --lines <n>', 'how many earlier ones to print first', count, 10)
    .action(
      connected(
        async ({ client, print }, user: string | undefined, { bizId, lines }: SearchFlags & { lines: number }) => {
          if (user && bizId) throw usage('Give a user or --biz-id, not both.');
          let shown = await newest(client, { user, bizId });
          for (const { item, line } of shown.slice(Math.max(0, shown.length - lines))) print(item, line);
          remark('Following. Ctrl-C stops it.');
          for (;;) {
            await sleep(1000);
            const known = new Set(shown.map(({ line }) => line));
            shown = await newest(client, { user, bizId }).catch((error) => {
              if (!(error instanceof BelfryError) || (error.status ?? 500) < 429) throw error;
              remark(`${error.message}. Still trying.`);
              return shown;
            });
            for (const { item, line } of shown) if (!known.has(line)) print(item, line);
          }
        },
      ),
    );
}
