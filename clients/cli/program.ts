import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addBrand } from './commands/brand.ts';
import { addAnnouncements, addNotices } from './commands/broadcasts.ts';
import { addKeys, addTenants, addUsers } from './commands/directory.ts';
import { addSend, addStatus, addTail } from './commands/messages.ts';
import { addNames } from './commands/names.ts';
import { addApi, addRedrive } from './commands/operations.ts';
import { addScenes } from './commands/scenes.ts';
import { addSmoke } from './commands/smoke.ts';
import { addTasks } from './commands/tasks.ts';
import { addTypes } from './commands/types.ts';
import { addCommonOptions } from './context.ts';
import { EXIT, explain } from './failure.ts';
import { shield, unshield } from './inputs.ts';
import { remark } from './output.ts';

const EPILOGUE = `
With no --stack or --url, a command uses the stack that \`belfry dev\` is running.

Examples:
  belfry dev
  belfry send order:paid alice -d orderNo=A-1002 --wait
  belfry tasks send marketing:coupon --csv customers.csv
  belfry smoke --stack Belfry

Exit codes: 0 done, 1 refused or failed, 2 wrong usage, 3 no answer, 4 files differ.`;

/** Runs the command line. `addDev` comes from outside, because the local runtime is no client. */
export async function main(argv: string[], addDev: (program: Command) => void): Promise<void> {
  const json = argv.includes('--json');
  const program = new Command('belfry')
    .description('Runs, uses and checks a Belfry notification service.')
    .version(manifest.version)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => undefined })
    .addHelpText('after', EPILOGUE)
    .exitOverride();
  addCommonOptions(program);
  const sending = [
    addSend,
    addStatus,
    addTail,
    addScenes,
    addTypes,
    addBrand,
    addNames,
    addTasks,
    addAnnouncements,
    addNotices,
  ];
  for (const add of [addDev, ...sending, addTenants, addKeys, addUsers, addRedrive, addSmoke, addApi]) add(program);

  try {
    await program.parseAsync(argv.map(shield));
  } catch (error) {
    const parsing = error instanceof CommanderError;
    if (parsing && (error.exitCode === 0 || error.code === 'commander.help')) {
      process.exitCode = error.exitCode && EXIT.usage;
      return;
    }
    const { exit, ...problem } = parsing
      ? {
          exit: EXIT.usage,
          code: 'usage',
          detail: unshield(error.message.replace('error: ', '')),
          advice: 'Add --help to see how.',
        }
      : explain(error);
    remark(json ? JSON.stringify(problem) : `belfry: ${[problem.detail, problem.advice ?? []].flat().join('\n')}`);
    process.exitCode = exit;
  }
}
