// One life of the runtime under faults. It is a process of its own, so that it can be killed outright.
import { join } from 'node:path';
import { startRuntime } from '../../local/runtime.ts';
import { among, draw } from './dice.ts';
import { splitBatches } from './inject/batches.ts';
import { failCalls, killRuntime } from './inject/calls.ts';
import { createFate } from './inject/fate.ts';
import { WITHOUT } from './inject/guards.ts';
import { lagIndexes } from './inject/indexes.ts';
import { disturbMessages, disturbStream, isDeadLetterQueue } from './inject/messages.ts';
import { answerSends } from './inject/providers.ts';
import { shortName } from './inject/subjects.ts';
import { openJournal } from './journal.ts';
import type { Command, Setup } from './setup.ts';
import { planFor } from './workload/plan.ts';
import { emailFateOf } from './workload/stories.ts';

/** Either way, so two instances can be twice as far apart. */
const MAX_SKEW_MS = 3000;
/** Long enough for a round on a machine that is busy with other things. */
const IDLE_WITHIN_MS = 600_000;

process.on('disconnect', () => process.exit());

const setup: Setup & { storming: boolean } = JSON.parse(process.argv[2]);
const { seed, folder, assembly, only, without } = setup;
const plan = planFor(seed, setup.rounds);
const journal = openJournal(folder);
const fate = createFate(seed, journal, only);
fate.storming = setup.storming;

const runtime = await startRuntime({
  assembly,
  dataDir: join(folder, 'data'),
  ticking: false,
  maxInstances: 2,
  onLog: (line) => line.level === 'error' && journal.add('errors', `${shortName(line.function)}: ${line.text}`),
  clockSkew(name) {
    const fault = fate.strike(`${shortName(name)} starts`, { 'clock skew': 0.6 });
    return fault ? Math.round((2 * fate.degree(fault) - 1) * MAX_SKEW_MS) : 0;
  },
});
runtime.intercept(failCalls(fate));
runtime.intercept(killRuntime(fate, plan));
runtime.intercept(splitBatches(fate));
runtime.intercept(lagIndexes(fate, runtime.now));
if (without) runtime.intercept(WITHOUT[without]);
runtime.tapQueues(disturbMessages(fate));
runtime.tapStream(disturbStream(fate));
runtime.standIns.decide(answerSends(fate, journal, plan));

const idle = () => runtime.idle(IDLE_WITHIN_MS);

const reported = new Set();

const commands: Record<Command, unknown> = {
  now: runtime.now,
  accounts: runtime.standIns.demoAccounts,
  idle,
  storm(on: boolean) {
    fate.storming = on;
  },
  /** The clock jumps only while nothing runs: no real invocation outlives its time-out. */
  async advance(seconds: number, keepExpired = Boolean(fate.strike('TTL', { 'late TTL': 0.7 }))) {
    await idle();
    await runtime.advance(seconds, { keepExpired });
    await idle();
  },
  /** Has SES report on the stories' emails that it has taken, each twice. */
  async report() {
    const receipts = [];
    for (const item of runtime.standIns.sent.filter((each) => each.provider === 'ses' && !reported.has(each))) {
      reported.add(item);
      const kind = emailFateOf(plan.stories, item);
      if (kind !== 'delivered' && kind !== 'bounce') continue;
      for (const _ of [1, 2]) await runtime.standIns.sendReceipt(item, kind);
      receipts.push({ to: item.to, kind });
    }
    return receipts;
  },
  poison(name: string, body: string) {
    const queues = runtime.queues.filter((queue) => !isDeadLetterQueue(queue.name));
    if (fate.strike(name, { 'poison message': 1 })) among(queues, draw(seed, name)).send({ body });
  },
};

process.on('message', async ({ id, name, args }) => {
  try {
    process.send({ id, result: await commands[name](...args) });
  } catch (error) {
    process.send({ id, error: error.stack });
  }
});
const { httpUrl, wsUrl, awsUrl, busName, operatorKey } = runtime;
process.send({ id: 'ready', result: { httpUrl, wsUrl, awsUrl, busName, operatorKey } });
