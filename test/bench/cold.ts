import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { FUNCTIONS } from '../../lambdas/contract/functions.ts';
import { BUNDLING, bundleFunctions } from '../../scripts/bundle.ts';
import { shown } from './report.ts';
import { percentile, range } from './rig.ts';

const ROUNDS = 25;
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

function importTime(file: string): number {
  const script = `const t = performance.now(); await import(${JSON.stringify(file)}); console.log(performance.now() - t)`;
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { env, encoding: 'utf8' }));
}

/** The median of fresh imports, taken in turns so that a busy moment slows every function alike. */
export async function cold() {
  await bundleFunctions();
  const folder = join(root, '.cache/bench');
  const [source, bare] = ['bare.mjs', 'bare/index.mjs'].map((file) => join(folder, file));
  mkdirSync(folder, { recursive: true });
  writeFileSync(source, BARE);
  await build({ ...BUNDLING, entryPoints: [source], outfile: bare });
  const names = Object.keys(FUNCTIONS);
  const files = [bare, ...names.map((name) => join(root, 'dist/lambdas', name, 'index.mjs'))];

  const rounds = range(ROUNDS).map(() => files.map(importTime));
  const [yardstick, ...medians] = files.map((_, index) =>
    percentile(
      rounds.map((round) => round[index]),
      50,
    ),
  );
  return medians.map((ms, index) => ({
    measure: `Cold import of ${names[index]}, to a bare document client with middy`,
    value: ms / yardstick,
    unit: '×',
    note: `${shown(ms, 'ms')} against ${shown(yardstick, 'ms')}`,
  }));
}
