import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const ON_THE_STACK = ['test/{browser,clients,flows,faults}/**/*.test.ts'];

export default defineConfig({
  // The examples import the package by its name.
  resolve: { alias: { 'belfry/client': join(import.meta.dirname, 'clients/sdk/index.ts') } },
  test: {
    // Flow tests wait about as much as they compute, so more files run at once than there are cores.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    // Generous, because these only matter when something is wrong or the machine is busy.
    testTimeout: 90_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
    projects: [
      { extends: true, test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ON_THE_STACK } },
      { extends: true, test: { name: 'flows', include: ON_THE_STACK, globalSetup: 'test/support/synthesize.ts' } },
    ],
  },
});
