import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { synthesize } from './assembly.ts';
import { openDatabase } from './database.ts';
import { type DemoTenant, seed, sendDemoOrder } from './demo.ts';
import { type Runtime, startRuntime } from './runtime.ts';
import { openShop } from './shop/server.ts';
import { StartupError } from './startup-error.ts';

const dataDir = resolve(process.env.BELFRY_DATA || '.belfry');
const settingsFile = join(dataDir, 'local.json');
let stopping = false;

function readPort(): number {
  const text = process.env.BELFRY_PORT?.trim() || '4700';
  if (/^\d+$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new StartupError(`BELFRY_PORT must be a number from 0 to 65535, not "${text}".`);
}

function publishSettings({ httpUrl, wsUrl, awsUrl, busName, operatorKey }: Runtime, tenants: DemoTenant[]): void {
  const text = JSON.stringify({ httpUrl, wsUrl, awsUrl, busName, operatorKey, tenants }, null, 2);
  // Renamed into place, so that a script that waits for the file never reads half of it.
  writeFileSync(`${settingsFile}.draft`, `${text}\n`, { mode: 0o600 });
  renameSync(`${settingsFile}.draft`, settingsFile);
}

function nextSteps({ httpUrl }: Runtime, [shop]: DemoTenant[]): string {
  const order = { scene: 'order:shipped', to: 'alice', bizId: 'A-1001', data: { orderNo: 'A-1001' } };
  return `
Belfry is ready at ${httpUrl}. Its keys and URLs are in ${settingsFile}.

Open the demo shop, which links to the console:
  ${httpUrl}/

Or ship the order, then see what was sent:
  curl ${httpUrl}/v1/notifications -H 'Authorization: Bearer ${shop?.apiKey}' -H 'Content-Type: application/json' -d '${JSON.stringify(order)}'
  curl ${httpUrl}/_local/sent

Ctrl-C stops it and keeps the data.`;
}

function stopOnSignals(runtime: Runtime): void {
  // One Ctrl-C arrives several times: from the terminal, from npm and from the launcher.
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) {
    process.on(event, () => {
      if (stopping) return;
      stopping = true;
      rmSync(settingsFile, { force: true });
      void runtime.close().then(() => process.exit(0));
    });
  }
}

async function start(): Promise<void> {
  const port = readPort();
  // Only when no other runtime has this folder is its local.json a leftover.
  openDatabase(dataDir).sql.close();
  rmSync(settingsFile, { force: true });

  const runtime = await startRuntime({
    port,
    dataDir,
    assembly: synthesize(() => console.log('Bundling the functions and synthesizing the stack...')),
    onLog: (line) => line.level === 'error' && console.error(`${line.function}: ${line.text}`),
  });
  stopOnSignals(runtime);
  const tenants = await seed(runtime);
  if (runtime.database.setting('demo order')) {
    console.log(`Continuing with the data in ${dataDir}.`);
    // Picks up whatever fell due while it was stopped.
    void runtime.advance(0);
  } else {
    console.log((await sendDemoOrder(runtime)).join('\n'));
    runtime.database.save('demo order', 'sent');
  }
  runtime.host(openShop(runtime, 'shop'));
  publishSettings(runtime, tenants);
  console.log(nextSteps(runtime, tenants));
}

await start().catch((error) => {
  if (stopping) return;
  console.error(error instanceof StartupError ? error.message : error);
  process.exit(1);
});
