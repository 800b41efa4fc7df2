// The process behind `belfry/testing`. Being apart, it is safe from a test's fake timers and mocked modules.
import type { OutsideChannel } from '../lambdas/contract/vocabulary.ts';
import { sdkOptions } from './client.ts';
import { createTenant, type Furnishings, furnish } from './demo.ts';
import { startRuntime } from './runtime.ts';
import type { Mode } from './stand-ins/controls.ts';

const starting = startRuntime({
  ticking: false,
  onLog: (line) => line.level === 'error' && console.error(`${line.function}: ${line.text}`),
});
process.on('disconnect', () => starting.then((runtime) => runtime.close()).finally(() => process.exit()));

const operations = (runtime: Awaited<typeof starting>) => ({
  describe() {
    const { httpUrl: url, wsUrl, busName, operatorKey } = runtime;
    return { url, wsUrl, busName, operatorKey, aws: sdkOptions(runtime) };
  },
  async createTenant({ users, scenes, ...settings }: Furnishings & { id: string }) {
    const { id, apiKey } = await createTenant(runtime, settings);
    await furnish(runtime, { id, apiKey }, { users, scenes });
    return apiKey;
  },
  idle: () => runtime.idle(),
  async advance(seconds: number) {
    await runtime.idle();
    await runtime.advance(seconds);
    await runtime.idle();
  },
  sent: () => runtime.standIns.sent,
  setChannel: (channel: OutsideChannel, mode: Mode) => runtime.standIns.setMode(channel, mode),
});

process.on('message', async ({ id, name, args }: { id: number; name: string; args: unknown[] }) => {
  const run = async () => Reflect.get(operations(await starting), name)(...args);
  const answer = await run().then(
    (value) => ({ value }),
    (error: Error) => ({ error: error.message }),
  );
  if (process.connected) process.send?.({ id, ...answer });
});
