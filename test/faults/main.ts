// `npm run faults`. docs/faults.md describes it.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { synthesize } from '../../local/assembly.ts';
import { WITHOUT } from './inject/guards.ts';
import { openJournal } from './journal.ts';
import { KINDS } from './kinds.ts';
import { type Run, runSeed } from './run.ts';

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(text);
}

const options = new Command('npm run faults --')
  .option('--faults <count>', 'run one seed after another until this many faults are injected', count, 10_000)
  .option('--from <seed>', 'the first seed', count, 1)
  .option('--rounds <count>', "the length of each seed's workload", count, 6)
  .option('--jobs <count>', 'seeds to run side by side', count, 2)
  .addOption(new Option('--seed <seed>', 'run this seed alone').argParser(count).conflicts(['faults', 'from']))
  .addOption(new Option('--without <guard>', 'take a guard away').choices(Object.keys(WITHOUT)))
  .parse()
  .opts();

const assembly = synthesize(() => console.log('Bundling the functions and synthesizing the stack...'));
const started = performance.now();
const runs: Run[] = [];
const failed: number[] = [];
const faults = () => runs.flatMap((run) => run.faults);
const notifications = ({ evidence }: Run) => evidence.tenants.flatMap((tenant) => tenant.notifications);

async function runAndReport(seed: number): Promise<void> {
  const folder = join(import.meta.dirname, '../../.cache/faults', String(seed));
  const earlier = openJournal(folder).read('faults');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const run = await runSeed({ seed, folder, assembly, rounds: options.rounds, without: options.without }).catch(
    (cause) => {
      throw new Error(`Seed ${seed} could not be finished. Its journals are in ${folder}.`, { cause });
    },
  );
  runs.push(run);
  const { violations } = run;
  console.log(
    `Seed ${seed}: ${run.faults.length} faults, ${notifications(run).length} notifications, ${violations.length} violations`,
  );
  if (earlier.length) {
    const now = new Set(run.faults.map((fault) => JSON.stringify(fault)));
    const again = earlier.filter((fault) => now.has(JSON.stringify(fault)));
    console.log(`  ${again.length} of the ${earlier.length} faults of its last run struck in the same place again.`);
  }
  for (const { property, detail } of violations.slice(0, 20)) console.log(`  ${property}: ${detail}`);
  if (violations.length) failed.push(seed);
  if (!violations.length && !options.seed) return rmSync(folder, { recursive: true });
  writeFileSync(join(folder, 'evidence.json'), JSON.stringify(run.evidence, null, 2));
  console.log(
    `  Its journals and evidence are in ${folder}. To replay it: npm run faults -- --seed ${seed} --rounds ${options.rounds}`,
  );
}

let next = options.from;
async function job(): Promise<void> {
  while (faults().length < options.faults) await runAndReport(next++);
}
await (options.seed ? runAndReport(options.seed) : Promise.all(Array.from({ length: options.jobs }, job)));

const tally = (names: string[]) =>
  Object.fromEntries([...Map.groupBy(names, (name) => name)].map(([name, list]) => [name, list.length]));
const byKind = tally(faults().map(({ kind }) => kind));
console.table(Object.fromEntries(KINDS.map((kind) => [kind, { faults: byKind[kind] ?? 0 }])));
console.log('Notifications:', tally(runs.flatMap(notifications).map(({ status }) => status)));
console.log('Sends accepted:', tally(runs.flatMap(({ evidence }) => evidence.sent).map(({ provider }) => provider)));
console.log(
  `${faults().length} faults in ${runs.length} seeds and ${Math.round((performance.now() - started) / 1000)} s.`,
  failed.length ? `Failed: ${failed.join(', ')}.` : 'No violations.',
);
process.exitCode = failed.length ? 1 : 0;
