import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { TaskAction } from '../../../lambdas/contract/tasks.ts';
import type { TaskJson } from '../../sdk/bulk.ts';
import type { Client } from '../../sdk/client.ts';
import { type AttachOptions, uploadAttachments } from '../attachments.ts';
import { type CommandContext, connected, type Limited, limitOption } from '../context.ts';
import { EXIT, Failure, usage } from '../failure.ts';
import { type AudienceOptions, audienceOptions, count, messageOptions, readBytes, splitAudience } from '../inputs.ts';
import { fields, progressBar, remark } from '../output.ts';

const RUNNING = ['init', 'processing', 'cancelling', 'recalling'];
const SHOWN_REJECTIONS = 10;
const ACTIONS: Record<TaskAction, string> = {
  pause: 'hold a task',
  resume: 'let a paused task go on',
  cancel: 'stop a task; what was sent stays',
  recall: 'stop a task and take its items out of every inbox',
  retry: 'try again for the recipients that failed',
};

export interface ListOptions extends AudienceOptions {
  csv?: string;
  charset?: string;
}

export const listOptions = (command: Command) =>
  audienceOptions(command)
    .option('--csv <file>', 'to the user_id column of a CSV file; other columns are template data')
    .option('--charset <name>', "the file's encoding, such as gbk; UTF-8 by default")
    .option('--list <id>', 'to a list that was uploaded earlier');

/** The options with their audience, for which a CSV file is first uploaded. */
export async function withAudience<T extends ListOptions>(client: Client, { csv, charset, ...options }: T) {
  if (csv && options.list) throw usage('Give --csv or --list, not both.');
  const chosen = splitAudience({ ...options, list: csv ?? options.list });
  if (!csv) return chosen;
  const { id, accepted, rejected, rejectedCount } = await client.lists.upload(readBytes(csv), {
    name: basename(csv).slice(0, 200),
    charset,
  });
  remark(`${csv}: ${accepted} rows accepted and ${rejectedCount} rejected, as the list ${id}.`);
  for (const { row, reason } of rejected.slice(0, SHOWN_REJECTIONS)) remark(`  row ${row}: ${reason}`);
  if (rejectedCount > SHOWN_REJECTIONS) remark(`  The rest: belfry api GET /v1/lists/${id}/rejections`);
  if (!accepted) throw new Failure('failed', `${csv} has no row to send to.`);
  return { ...chosen, audience: { list: id } };
}

const describe = ({ history, audience, message, ...task }: TaskJson) => fields(task);

async function watch({ client, print, json }: CommandContext, id: string): Promise<void> {
  const bar = json ? undefined : progressBar();
  let task: TaskJson;
  for (let pause = 200; ; pause = Math.min(2000, pause * 1.5)) {
    task = await client.tasks.get(id);
    const { succeeded, failed, skipped, total, nextRetryAt } = task;
    const retry = nextRetryAt ? `, next retry at ${nextRetryAt}` : '';
    bar?.show(succeeded + failed + skipped, total, `${succeeded} sent, ${failed} failed, ${skipped} skipped${retry}`);
    const timed = task.status === 'init' && Date.parse(task.sendAt ?? '') > Date.now();
    if (timed || !RUNNING.includes(task.status)) break;
    await sleep(pause);
  }
  bar?.end();
  print(task, describe(task));
  if (task.status !== 'failed' && task.status !== 'partial_success') return;
  if (!json) remark(`\`belfry tasks failures ${id}\` says why, and \`belfry tasks retry ${id}\` tries them again.`);
  process.exitCode = EXIT.failed;
}

export function addTasks(program: Command): void {
  type SendOptions = ListOptions & AttachOptions & { wait: boolean };
  const tasks = program.command('tasks').description('send to an audience or a CSV file, and control the task');
  listOptions(messageOptions(tasks.command('send <scene>').description('start a task and show its progress')))
    .option('--name <name>', 'a label for people')
    .option('--per-minute <n>', 'recipients a minute', count)
    .option('--cron <expression>', 'repeat it on this schedule')
    .option('--timezone <zone>', 'of --cron')
    .option('--no-wait', "print the task's id and end")
    .action(
      connected(async (context, scene: string, { wait, attach, ...options }: SendOptions) => {
        const attachments = await uploadAttachments(context.client, attach);
        const { id } = await context.client.tasks.create({
          scene,
          attachments,
          ...(await withAudience(context.client, options)),
        });
        if (!wait) return context.print({ id }, id);
        remark(`Started the task ${id}. It goes on if you stop watching.`);
        await watch(context, id);
      }),
    );
  tasks.command('watch <id>').description("show a task's progress until it ends").action(connected(watch));
  tasks
    .command('list')
    .description('list tasks, latest first')
    .option('--search <text>', 'part of its name, scene, business id or id')
    .option('--type <type>', 'send, notice or schedule')
    .option('--status <status>', 'such as processing or failed')
    .option('--subject <id>', 'the runs of this schedule')
    .addOption(limitOption())
    .action(
      connected(({ client, printList }, { limit, ...filter }: Limited) =>
        printList(client.tasks.list(filter), limit, [
          'id',
          'createdAt',
          'scene',
          'name',
          'status',
          'total',
          'succeeded',
          'failed',
          'skipped',
        ]),
      ),
    );
  tasks
    .command('failures <id>')
    .description('list the recipients that failed, with the reasons')
    .option('--skipped', 'list those that were skipped instead')
    .addOption(limitOption())
    .action(
      connected(({ client, printList }, id: string, { limit, skipped }: Limited & { skipped?: true }) =>
        printList(client.tasks.failures(id, { state: skipped && 'skipped' }), limit, ['user', 'row', 'code', 'reason']),
      ),
    );
  const onOne = (name: string, about: string, call: 'get' | TaskAction) =>
    tasks
      .command(`${name} <id>`)
      .description(about)
      .action(
        connected(({ client, print }, id: string) =>
          client.tasks[call](id).then((task) => print(task, describe(task))),
        ),
      );
  onOne('show', "print a task's status and counts", 'get');
  for (const [action, about] of Object.entries(ACTIONS)) onOne(action, about, action as TaskAction);
}
