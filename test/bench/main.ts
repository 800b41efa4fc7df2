import { cpus } from 'node:os';
import { bill } from './bill.ts';
import { cold } from './cold.ts';
import { cpu } from './cpu.ts';
import { due } from './due.ts';
import { email } from './email.ts';
import { inbox } from './inbox.ts';
import { table } from './report.ts';
import { routes } from './routes.ts';
import { tasks } from './tasks.ts';
import { wide } from './wide.ts';

const USUAL = { bill, cpu, email, cold, inbox, tasks, due: () => due(100_000), wide, routes };
/** The million takes most of an hour, so it runs only when it is named. */
const PARTS = { ...USUAL, million: () => due(1_000_000) };

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part named ${unknown}. Choose from ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

const lines = [];
for (const name of asked.length ? asked : Object.keys(USUAL)) {
  console.error(`Measuring ${name}...`);
  const measured = await PARTS[name]();
  console.error(`${table(measured)}\n`);
  lines.push(...measured);
}
console.log(
  `${table(lines)}\n\nDollars are estimates. ${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}.`,
);
