import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Page } from '../../../lambdas/contract/fields.ts';
import type { InboxCount, InboxItem } from '../../../lambdas/contract/inbox.ts';
import { createClient } from '../../sdk/client.ts';
import type { BelfryError } from '../../sdk/error.ts';
import { createBusClient } from '../../sdk/events.ts';
import { connect } from '../../sdk/http.ts';
import { type CommandContext, connected } from '../context.ts';
import { EXIT, usage } from '../failure.ts';
import { count } from '../inputs.ts';
import { printable } from '../output.ts';
import { type Check, checkQuotas } from '../quotas.ts';

const SCENE = { lane: 'transactional', templates: { in_app: { title: 'Smoke check {{ run }}' } } } as const;
/** It is kept, empty, between runs: removing a tenant scans both tables, which a check must not cost. */
const TENANT = 'belfry-smoke';
const USER = 'smoke';

const ignoring =
  (...codes: string[]) =>
  (error: BelfryError) => {
    if (!codes.includes(error.code)) throw error;
  };

async function cleanUp({ target }: CommandContext, id: string): Promise<string> {
  const { notifications, scenes, users, keys } = createClient({ ...target, tenant: TENANT });
  const neverMade = ignoring('not_found', 'unknown_scene', 'unknown_user');
  for await (const key of keys.list()) await keys.revoke(key.id);
  await notifications.cancel({ scene: 'smoke', bizId: id, to: USER }).catch(neverMade);
  await users.save({ users: [{ id: USER, active: false }] });
  await scenes.delete('smoke').catch(neverMade);
  return `Recalled the message. ${TENANT} has no key, scene or active user.`;
}

type SmokeStep = (name: string, work: () => Promise<string>) => Promise<void>;

/** One event's whole way, under the business id `id`. It uses only the inbox, so nobody is sent anything. */
async function followAnEvent(
  { client: operator, target }: CommandContext,
  id: string,
  step: SmokeStep,
  stop: AbortSignal,
  seconds: number,
) {
  const [{ WebSocket }, { EventBridgeClient }] = await Promise.all([
    import('ws'),
    import('@aws-sdk/client-eventbridge'),
  ]);
  async function until<T>(look: () => Promise<T> | T, otherwise: string): Promise<NonNullable<T>> {
    for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(100)) {
      stop.throwIfAborted();
      const found = await look();
      if (found) return found;
    }
    throw new Error(otherwise);
  }

  let token = '';
  await step('API', async () => {
    await operator.tenants.create({ id: TENANT, name: 'Smoke check' }).catch(ignoring('tenant_exists'));
    const tenant = createClient({ ...target, tenant: TENANT });
    await Promise.all([tenant.scenes.save('smoke', SCENE), tenant.users.save({ users: [{ id: USER, active: true }] })]);
    ({ token } = await tenant.token({ user: USER }));
    return `Saved a scene and a user in the tenant ${TENANT}.`;
  });

  const asUser = connect({ url: target.url, apiKey: token });
  const frames: string[] = [];
  let socket: InstanceType<typeof WebSocket> | undefined;
  try {
    await step('Socket', async () => {
      const { socketUrl } = await asUser<{ socketUrl: string }>('GET', '/v1/inbox/session');
      socket = new WebSocket(`${socketUrl}?token=${encodeURIComponent(token)}`, { handshakeTimeout: seconds * 1000 });
      socket.on('message', (data) => frames.push(String(data))).on('error', (error) => frames.push(error.message));
      await once(socket, 'open');
      socket.send('{"type":"ping"}');
      await until(() => frames.some((frame) => frame.includes('pong')), 'It opened, but a ping got no answer.');
      return 'Open, and answers a ping.';
    });

    const sentAt = Date.now();
    await step('Bus', async () => {
      const bus = createBusClient({
        bus: target.bus ?? '',
        tenant: TENANT,
        eventBridge: new EventBridgeClient(target.aws),
      });
      await bus.send({ scene: 'smoke', to: USER, bizId: id, data: { run: id } });
      return `Put an event on ${target.bus}.`;
    });

    let item: InboxItem | undefined;
    await step('Inbox', async () => {
      const advice = "Check that the bus is this stack's and in this region, then run `belfry redrive --dry-run`.";
      const arrived = async () =>
        (await asUser<Page<InboxItem>>('GET', '/v1/inbox')).items.find(({ title }) => title.endsWith(id));
      item = await until(arrived, `Nothing came in ${seconds} s. ${advice}`);
      return `It was there ${Date.now() - sentAt} ms after the event.`;
    });

    await step('Live alert', async () => {
      const advice = `The inbox changed, but the socket heard nothing in ${seconds} s. Read the relay function's log.`;
      await until(() => frames.some((frame) => frame.includes('inbox.changed')), advice);
      return 'The socket heard of it.';
    });

    await step('Unread count', async () => {
      const unread = async () => (await asUser<InboxCount>('GET', '/v1/inbox/count')).unread;
      const before = await unread();
      await asUser('POST', `/v1/inbox/${item?.id}/read`);
      const after = await unread();
      if (after !== before - 1) throw new Error(`Reading the item took it from ${before} to ${after}.`);
      return `${before}, and ${after} once read.`;
    });
  } finally {
    socket?.terminate();
  }
}

async function smoke(context: CommandContext, { timeout }: { timeout: number }): Promise<void> {
  const { client, target, json, print } = context;
  if (!target.bus) throw usage("The check needs the bus: use --stack, or add --bus with the stack's BusName.");
  // Fails plainly, with nothing to clean up, if the stack cannot be reached or the key is not the operator's.
  await client.tenants.list({ limit: 1 }).page();

  const checks: Check[] = [];
  function report(check: Check): void {
    checks.push(check);
    if (!json) console.log(printable(`${check.result.padEnd(8)} ${check.name.padEnd(19)} ${check.detail}`));
  }
  const step: SmokeStep = (name, work) =>
    work().then(
      (detail) => report({ name, result: 'ok', detail }),
      (error: Error) => {
        report({ name, result: 'failed', detail: error.message });
        throw error;
      },
    );
  /** A step reports its own failure. */
  const unlessReported = (error: Error) => {
    if (checks.at(-1)?.result !== 'failed') report({ name: 'Check', result: 'failed', detail: error.message });
  };

  const interrupted = new AbortController();
  process.once('SIGINT', () => interrupted.abort(new Error('Interrupted.')));
  const id = randomUUID();
  await followAnEvent(context, id, step, interrupted.signal, timeout).catch(unlessReported);
  await step('Clean-up', () => cleanUp(context, id)).catch(unlessReported);
  for (const check of await checkQuotas(target)) report(check);

  const passed = checks.every(({ result }) => result !== 'failed');
  print({ passed, checks }, passed ? '\nBelfry works.' : '\nThe check failed.');
  if (!passed) process.exitCode = EXIT.failed;
}

export function addSmoke(program: Command): void {
  program
    .command('smoke')
    .description('check a stack with a real event, and report account quotas that are too low (operator)')
    .option('--timeout <seconds>', 'how long to wait at each step', count, 90)
    .action(connected(smoke));
}
