import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { temporaryFolder } from './folder.ts';
import { sameTimeAs } from './same-time.ts';

const root = join(import.meta.dirname, '../..');
const outfile = join(root, `.cache/command/${process.pid}.js`);

/** Gives a function that makes a folder in which the `belfry` command finds this test file's stack. */
export function useCommand(belfry) {
  // As in the package, which also saves stripping types on every run.
  const options = { bundle: true, packages: 'external', format: 'esm', platform: 'node' } as const;
  beforeAll(() => void buildSync({ ...options, entryPoints: [join(root, 'bin/belfry.ts')], outfile }));

  afterAll(() => rmSync(outfile));

  return (tenant?: string) => {
    const { httpUrl, awsUrl, busName, operatorKey } = belfry.runtime;
    const folder = temporaryFolder(onTestFinished);
    const settings = { httpUrl, awsUrl, busName, operatorKey, tenants: tenant ? [{ id: tenant }] : [] };
    mkdirSync(join(folder, '.belfry'));
    writeFileSync(join(folder, '.belfry/local.json'), JSON.stringify(settings));
    const aws = {
      AWS_ENDPOINT_URL: awsUrl,
      AWS_REGION: 'us-east-1',
      AWS_ACCESS_KEY_ID: 'local',
      AWS_SECRET_ACCESS_KEY: 'local',
      AWS_EC2_METADATA_DISABLED: 'true',
    };

    function start(line: string, env = {}) {
      const clock = `data:text/javascript,${encodeURIComponent(sameTimeAs(belfry.runtime))}`;
      const child = spawn(process.execPath, ['--import', clock, outfile, ...line.split(' ')], {
        cwd: folder,
        env: { HOME: folder, NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE, ...aws, ...env },
      });
      const output = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr']) {
        child[name].setEncoding('utf8').on('data', (text) => {
          output[name] += text;
        });
      }
      onTestFinished(() => void child.kill());
      return { output, closed: once(child, 'close') };
    }

    async function run(line: string, env = {}) {
      const { output, closed } = start(line, env);
      const [code] = await closed;
      return { code, ...output };
    }

    /** Runs a command that must succeed, and gives its result. */
    async function json(line: string, env = {}) {
      const { code, stdout, stderr } = await run(`${line} --json`, env);
      expect(code, stdout + stderr).toBe(0);
      return JSON.parse(stdout);
    }
    return { folder, start, run, json };
  };
}
