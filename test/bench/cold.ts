import { execFileSync } from 'node:child_process';
import { globSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { FUNCTIONS } from '../../lambdas/contract/functions.ts';
import { BUNDLING, bundleFunctions, bundleHandler } from '../../scripts/bundle.ts';
import { shown } from './report.ts';
import { percentile, range } from './rig.ts';

const ROUNDS = 25;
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

function importTime(files: string[]): number {
  const imports = files.map((file) => `await import(${JSON.stringify(file)});`).join('');
  const script = `const t = performance.now(); ${imports} console.log(performance.now() - t)`;
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { env, encoding: 'utf8' }));
}

/** The median of fresh imports, taken in turns so that a busy moment slows every function alike. */
export async function cold() {
  await bundleFunctions();
  const folder = join(root, '.cache/bench');
  const [bare, plain, tuned] = ['bare.mjs', 'plain/index.mjs', 'tuned/index.mjs'].map((file) => join(folder, file));
  mkdirSync(folder, { recursive: true });
  writeFileSync(bare, BARE);
  await build({ ...BUNDLING, entryPoints: [bare], outfile: plain });
  await bundleHandler(bare, dirname(tuned));
  const filesOf = (name, ...patterns) => patterns.flatMap((each) => globSync(join(root, 'dist/lambdas', name, each)));
  const subjects = [
    { files: [plain] },
    ...Object.keys(FUNCTIONS).map((name) => ({
      name,
      files: filesOf(name, 'index.mjs'),
      target: ON_THE_PATH.includes(name) ? 1.5 : 2,
    })),
    {
      name: 'admin-api and its heavy routes',
      files: filesOf('admin-api', 'index.mjs', 'admin-heavy-*.mjs'),
      target: 2,
    },
    { name: 'that same bare handler, trimmed and split as the functions are', files: [tuned] },
  ];

  const rounds = range(ROUNDS).map(() => subjects.map(({ files }) => importTime(files)));
  const [yardstick, ...functions] = subjects.map((subject, index) => ({
    ...subject,
    ms: percentile(
      rounds.map((round) => round[index]),
      50,
    ),
  }));
  return functions.map(({ name, ms, target }) => ({
    measure: `Cold import of ${name}, to a bare document client with middy`,
    value: ms / yardstick.ms,
    unit: '×',
    target,
    note: `${shown(ms, 'ms')} against ${shown(yardstick.ms, 'ms')}`,
  }));
}
