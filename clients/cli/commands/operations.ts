import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, type Command } from 'commander';
import { LANES, type Lane } from '../../../lambdas/contract/vocabulary.ts';
import { BelfryError } from '../../sdk/error.ts';
import { toJson } from '../../sdk/wire.ts';
import { type CommandContext, connected } from '../context.ts';
import { EXIT } from '../failure.ts';
import { textOrFile, time } from '../inputs.ts';
import { table } from '../output.ts';

/** Stops at the number that was there at first, since a letter that fails again comes back. */
async function redriveLane({ client }: CommandContext, lane: Lane, waiting: number, ids?: string[]) {
  const total = { lane, redriven: 0, discarded: 0 };
  for (;;) {
    const { redriven, discarded, more } = await client.deadLetters.redrive(lane, { ids });
    total.redriven += redriven;
    total.discarded += discarded;
    if (!more || redriven + discarded === 0 || total.redriven + total.discarded >= waiting) return total;
  }
}

async function redriveLetters(
  context: CommandContext,
  only: Lane | undefined,
  options: { ids?: string[]; dryRun?: true },
) {
  const { client, print } = context;
  const lanes = (await client.deadLetters.count()).items.filter(({ lane }) => !only || lane === only);
  if (options.dryRun) {
    const samples = lanes.map(async ({ lane }) =>
      (await client.deadLetters.inspect(lane)).items.map((each) => ({ lane, ...each })),
    );
    const items = (await Promise.all(samples)).flat();
    const text = `${table(lanes, ['lane', 'count'])}\n\n${table(items, ['lane', 'id', 'kind', 'sentAt', 'tenant', 'error'])}`;
    return print({ lanes, items }, text);
  }
  const items = await Promise.all(lanes.map(({ lane, count }) => redriveLane(context, lane, count, options.ids)));
  print({ items }, table(items, ['lane', 'redriven', 'discarded']));
}

async function retryFailures({ client, print }: CommandContext, period: { from?: string; to?: string }) {
  let run = await client.failures.retry(period);
  while (!run.done) {
    await sleep(500);
    run = await client.failures.retryProgress(run.id);
  }
  print(run, `Started ${run.retried} again.`);
}

async function replayRefused({ client, print }: CommandContext, ids: string[], filter: { code?: string }) {
  const items = [];
  for (const id of ids.length ? ids : (await client.refusedEvents.list(filter).all()).map(({ id }) => id)) {
    const reason = await client.refusedEvents.replay(id).catch((error) => {
      if (error instanceof BelfryError && (error.status === 422 || error.status === 404)) return error.message;
      throw error;
    });
    items.push({ id, accepted: !reason, reason: reason || undefined });
  }
  print({ items }, table(items, ['id', 'accepted', 'reason']));
  if (items.some(({ accepted }) => !accepted)) process.exitCode = EXIT.failed;
}

export function addRedrive(program: Command): void {
  const redrive = program.command('redrive').description('run dead letters, failed sends or refused events again');
  redrive
    .command('dead-letters', { isDefault: true })
    .description('put dead letters back in their queues (operator)')
    .addArgument(new Argument('[lane]', 'all lanes by default').choices(LANES))
    .option('--ids <ids...>', 'only these')
    .option('--dry-run', 'count them and show some, and change nothing')
    .action(connected(redriveLetters));
  redrive
    .command('failures')
    .description("retry the tenant's notifications that failed for good")
    .option('--from <time>', 'an RFC 3339 time, or a distance such as -2h', time)
    .option('--to <time>', 'by default, now', time)
    .action(connected(retryFailures));
  redrive
    .command('refused [ids...]')
    .description("replay the tenant's refused events, once the cause is mended")
    .option('--code <code>', 'with no ids, only those refused for this, such as unknown_user')
    .option('--detail-type <type>', 'with no ids, only events of this type')
    .action(connected(replayRefused));
}

export function addApi(program: Command): void {
  program
    .command('api <method> <path> [body]')
    .description('make any API call; the body is JSON or @file')
    .action(
      connected(async ({ client, print }, method: string, path: string, body?: string) => {
        const sent = body === undefined ? {} : { body: textOrFile(body), contentType: 'application/json' };
        const answer = await client.request(method.toUpperCase(), path, sent);
        if (answer !== undefined) print(answer, typeof answer === 'string' ? answer : toJson(answer, { indent: 2 }));
      }),
    );
}
