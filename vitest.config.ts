import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const ON_THE_STACK = ['test/{browser,clients,flows,faults}/**/*.test.ts'];

/** A worker holds some sixty warm instances, each with a heap of its own. */
const BYTES_PER_WORKER = 4 * 2 ** 30;
/** V8 would keep collecting those small heaps while they wait, and drop code that the next test needs. */
const FEWER_COLLECTIONS = [
  '--initial-old-space-size=96',
  '--min-semi-space-size=4',
  '--no-flush-bytecode',
  '--no-memory-reducer',
  '--single-threaded-gc',
];

export default defineConfig({
  // The examples import the package by its name.
  resolve: { alias: { 'belfry/client': join(import.meta.dirname, 'clients/sdk/index.ts') } },
  test: {
    // Flow tests wait about as much as they compute, so more files run at once than there are cores.
    maxWorkers: Math.min(8, availableParallelism() + 1, Math.ceil(totalmem() / BYTES_PER_WORKER)),
    execArgv: FEWER_COLLECTIONS,
    // Generous, because these only matter when something is wrong or the machine is busy.
    testTimeout: 90_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
    projects: [
      { extends: true, test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ON_THE_STACK } },
      {
        extends: true,
        // A worker keeps its modules from file to file, and with them the runtime that files share.
        test: { name: 'flows', include: ON_THE_STACK, isolate: false, globalSetup: 'test/support/synthesize.ts' },
      },
    ],
  },
});
