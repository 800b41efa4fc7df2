import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { build } from 'esbuild';
import { FUNCTIONS } from '../../lambdas/contract/functions.ts';
import { BUNDLING, bundleFunctions } from '../../scripts/bundle.ts';
import { shown } from './report.ts';
import { percentile, range } from './rig.ts';

const ROUNDS = 15;
const ON_THE_PATH = ['send-api', 'inbox-api', 'intake', 'relay', 'sender', 'socket'];
const root = join(import.meta.dirname, '../..');

const BARE = `
  import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
  import { DynamoDBDocumentClient, GetCommand } from '@aws-sdk/lib-dynamodb';
  import middy from '@middy/core';
  const db = DynamoDBDocumentClient.from(new DynamoDBClient());
  export const handler = middy().handler((event) => db.send(new GetCommand(event)));`;

const env = {
  ...Object.fromEntries(Object.values(FUNCTIONS).flatMap((names) => names.map((name) => [name, '{}']))),
  AWS_REGION: 'us-east-1',
  AWS_ACCESS_KEY_ID: 'local',
  AWS_SECRET_ACCESS_KEY: 'local',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
};

function importTime(folder: string): number {
  const script = `const t = performance.now(); await import(${JSON.stringify(join(folder, 'index.mjs'))}); console.log(performance.now() - t)`;
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { env, encoding: 'utf8' }));
}

/** The median of fresh imports, taken in turns so that a busy moment slows every function alike. */
export async function cold() {
  await bundleFunctions();
  const folders = { bare: join(root, '.cache/bench/bare') };
  await build({
    ...BUNDLING,
    splitting: false,
    stdin: { contents: BARE, resolveDir: root },
    outfile: join(folders.bare, 'index.mjs'),
  });
  for (const name of Object.keys(FUNCTIONS)) folders[name] = join(root, 'dist/lambdas', name);

  const rounds = range(ROUNDS).map(() => Object.values(folders).map(importTime));
  const [bare, ...times] = Object.keys(folders).map((_, index) =>
    percentile(
      rounds.map((round) => round[index]),
      50,
    ),
  );
  return Object.keys(FUNCTIONS).map((name, index) => ({
    measure: `Cold import of ${name}, to a bare document client with middy`,
    value: times[index] / bare,
    unit: '×',
    target: ON_THE_PATH.includes(name) ? 1.5 : 2,
    note: `${shown(times[index], 'ms')} against ${shown(bare, 'ms')}`,
  }));
}
