import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { RecipientQuery } from '../../../lambdas/contract/notices.ts';
import type { Channel } from '../../../lambdas/contract/vocabulary.ts';
import type { NoticeJson } from '../../sdk/bulk.ts';
import type { Client } from '../../sdk/client.ts';
import { connected, type Limited, limitOption } from '../context.ts';
import { Failure } from '../failure.ts';
import { type AudienceOptions, audienceOptions, splitAudience, textOrFile, time } from '../inputs.ts';
import { fields } from '../output.ts';
import { type ListOptions, listOptions, withAudience } from './tasks.ts';

type WordingFlags = { title: string; body: string };
type ChannelFlags = { channels?: Channel[] };

const wordingOptions = (command: Command) =>
  command
    .requiredOption('--title <text>')
    .requiredOption('--body <text>', 'the text, or @file', textOrFile)
    .option('--content-type <type>', 'text, markdown or json')
    .option('--link <url>')
    .option('--category <name>')
    .option('--priority <priority>', 'low, normal, high or urgent')
    .option('--banner', 'also show it across the page');

export function addAnnouncements(program: Command): void {
  const announcements = program.command('announcements').description('publish and withdraw announcements');
  audienceOptions(
    wordingOptions(announcements.command('create').description('publish or schedule one, or save a draft')),
  )
    .option('--need-ack', 'ask each user to acknowledge it')
    .option('--draft', 'hold it until it is published')
    .option('--publish-at <time>', 'an RFC 3339 time, or a distance such as +2h', time)
    .option('--expires-at <time>', 'when it leaves the inbox', time)
    .action(
      connected(async ({ client, print }, options: WordingFlags & AudienceOptions) => {
        const body = splitAudience(options) as Parameters<Client['announcements']['create']>[0];
        print(await client.announcements.create(body));
      }),
    );
  announcements
    .command('list')
    .description('list them, newest first')
    .addOption(limitOption())
    .action(
      connected(({ client, printList }, { limit }: Limited) =>
        printList(client.announcements.list(), limit, ['id', 'createdAt', 'status', 'title']),
      ),
    );
  for (const [name, about, call] of [
    ['show', 'print one, with its read counts', 'get'],
    ['publish', 'publish a draft', 'publish'],
    ['withdraw', 'take one out of every inbox, for good', 'withdraw'],
  ] as const) {
    announcements
      .command(`${name} <id>`)
      .description(about)
      .action(connected(async ({ client, print }, id: string) => print(await client.announcements[call](id))));
  }
}

const describe = ({ history, totals, ...notice }: NoticeJson) => fields({ ...notice, ...totals });

async function download(client: Client, id: string, file: string): Promise<number> {
  let made = await client.notices.startExport(id);
  while (!made.url) {
    await sleep(500);
    made = await client.notices.getExport(id, made.id);
  }
  const { ok, status, body } = await fetch(made.url);
  if (!ok) throw new Failure('failed', `S3 answered ${status} for the file. Run the command again.`);
  await pipeline(Readable.fromWeb(body as ReadableStream), createWriteStream(file));
  return made.rows;
}

export function addNotices(program: Command): void {
  const notices = program.command('notices').description('send notices that must be acknowledged, and audit them');
  listOptions(wordingOptions(notices.command('send').description('send a notice')))
    .option('--channels <channels...>', 'outside channels to use as well as the inbox')
    .option('--critical', 'ignore preferences, quiet hours and the user limit')
    .option('--deadline <time>', 'an RFC 3339 time, or a distance such as +7d', time)
    .option('--remind-at <times...>', 'when to remind those who have not acknowledged')
    .action(
      connected(async ({ client, print }, options: WordingFlags & ListOptions & { remindAt?: string[] }) =>
        print(
          await client.notices.create({
            ...(await withAudience(client, options)),
            remindAt: options.remindAt?.map(time),
          }),
        ),
      ),
    );
  notices
    .command('list')
    .description('list them, newest first')
    .addOption(limitOption())
    .action(
      connected(({ client, printList }, { limit }: Limited) =>
        printList(client.notices.list(), limit, ['id', 'createdAt', 'status', 'deadline', 'title']),
      ),
    );
  const onOne = (
    name: string,
    about: string,
    call: (client: Client, id: string, options: ChannelFlags) => Promise<NoticeJson>,
  ) =>
    notices
      .command(`${name} <id>`)
      .description(about)
      .action(
        connected(async ({ client, print }, id: string, options: ChannelFlags) => {
          const notice = await call(client, id, options);
          print(notice, describe(notice));
        }),
      );
  onOne('show', 'print one, with its totals', (client, id) => client.notices.get(id));
  onOne('remind', 'remind those who have not acknowledged', (client, id, how) => client.notices.remind(id, how)).option(
    '--channels <channels...>',
    'by default, those of the first send',
  );
  onOne('close', 'close one for good, and archive it', (client, id) => client.notices.close(id));
  notices
    .command('recipients <id>')
    .description('list its recipients and their states')
    .option('--state <state>', 'such as unacknowledged or late')
    .addOption(limitOption())
    .action(
      connected(({ client, printList }, id: string, { limit, state }: RecipientQuery) =>
        printList(client.notices.recipients(id, { state }), limit, [
          'user',
          'state',
          'late',
          'readAt',
          'acknowledgedAt',
        ]),
      ),
    );
  notices
    .command('export <id> <file>')
    .description("save every recipient's state and times as CSV")
    .action(
      connected(async ({ client, print }, id: string, file: string) =>
        print({ file, rows: await download(client, id, file) }),
      ),
    );
}
