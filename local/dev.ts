import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { runChild } from './child.ts';

export function addDev(program: Command): void {
  program
    .command('dev')
    .description('run the whole stack on this machine, with demo tenants and no AWS account')
    .addOption(new Option('--port <port>', '0 picks a free one').env('BELFRY_PORT').default('4700'))
    .configureHelp({ showGlobalOptions: false })
    .addHelpText('after', '\nData is kept in BELFRY_DATA, by default .belfry. Delete it to start afresh.')
    .action(async ({ port }: { port: string }) => {
      const data = process.env.BELFRY_DATA || '.belfry';
      // It holds keys, and lies in someone's project.
      if (mkdirSync(data, { recursive: true, mode: 0o700 })) writeFileSync(join(data, '.gitignore'), '*\n');
      const child = await runChild('start', { BELFRY_PORT: port });
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
      const [code] = await once(child, 'exit');
      process.exitCode = code ?? 1;
    });
}
