import { setTimeout as sleep } from 'node:timers/promises';
import type { Interceptor, OutboundCall } from '../../../local/aws/front.ts';
import { AwsError } from '../../../local/aws/service.ts';
import { ConnectionLost } from '../../../local/wire.ts';
import type { Odds } from '../kinds.ts';
import type { Plan } from '../workload/plan.ts';
import type { Fate } from './fate.ts';
import { isRead, isSend, subjectsOf } from './subjects.ts';

// A crash costs a cold start. An error at the same place leaves much the same state for nothing, so it is commoner.
const WRITE: Odds = {
  'crash before an AWS call': 0.004,
  'crash after an AWS call': 0.004,
  'error before an AWS call': 0.02,
  'error after an AWS call': 0.03,
  'lost AWS answer': 0.06,
  throttle: 0.02,
  'slow call': 0.04,
};
const READ: Odds = Object.fromEntries(Object.entries(WRITE).map(([kind, chance]) => [kind, chance / 8]));
const SEND: Odds = {
  'crash before a provider call': 0.03,
  'crash after a provider call': 0.03,
  'provider request lost': 0.06,
  'slow call': 0.04,
};

const SLOWEST_MS = 300;

async function crash(call: OutboundCall): Promise<never> {
  await call.kill();
  throw new ConnectionLost();
}

/** The SDK does not repeat this one, so it stands for any error that outlasts the SDK's own retries. */
const failure = () => new AwsError('InjectedFailure');

export const failCalls =
  (fate: Fate): Interceptor =>
  async (call, proceed) => {
    if (!fate.storming) return proceed();
    const fault = fate.strike(subjectsOf(call), isSend(call) ? SEND : isRead(call) ? READ : WRITE);
    switch (fault?.kind) {
      case 'crash before an AWS call':
      case 'crash before a provider call':
        return crash(call);
      case 'crash after an AWS call':
      case 'crash after a provider call':
        await proceed().catch(() => undefined);
        return crash(call);
      case 'error before an AWS call':
        throw failure();
      case 'error after an AWS call':
        await proceed();
        throw failure();
      case 'throttle':
        throw new AwsError('ThrottlingException');
      case 'provider request lost':
        throw new ConnectionLost();
      case 'lost AWS answer':
        await proceed();
        // Time for another writer to come between the call and the SDK's repeat of it.
        await sleep(fate.degree(fault) * SLOWEST_MS);
        throw new ConnectionLost();
      case 'slow call':
        await sleep(fate.degree(fault) * SLOWEST_MS);
    }
    return proceed();
  };

/** Kills this whole process at the planned calls: each is the nth write or send that carries a notification's text. */
export const killRuntime =
  (fate: Fate, { kills }: Plan): Interceptor =>
  async (call, proceed) => {
    const text = JSON.stringify(call.input ?? '');
    const kill = fate.allows('kill -9') && kills.find(({ label }) => text.includes(label));
    if (!kill || fate.count(`carries ${kill.label}`) !== kill.nth) return proceed();
    if (kill.after) await proceed().catch(() => undefined);
    fate.record({ kind: 'kill -9', subject: kill.label, nth: kill.nth });
    process.kill(process.pid, 'SIGKILL');
  };
