import type { CommandTarget } from './target.ts';

export interface Check {
  name: string;
  result: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
}

/** Room for the default lanes' queues at full tilt, with the APIs beside them. */
const ENOUGH_CONCURRENCY = 100;

async function lambdaConcurrency({ aws }: CommandTarget): Promise<Omit<Check, 'name'>> {
  const { Lambda } = await import('@aws-sdk/client-lambda');
  const { AccountLimit } = await new Lambda(aws).getAccountSettings({});
  const free = AccountLimit?.UnreservedConcurrentExecutions ?? 0;
  if (free >= ENOUGH_CONCURRENCY) return { result: 'ok', detail: `${free} unreserved` };
  const advice = 'Ask for 1,000 "Concurrent executions" in Service Quotas, under AWS Lambda.';
  return { result: 'warning', detail: `Only ${free} unreserved, so busy queues can starve the API. ${advice}` };
}

async function sesAccount({ aws }: CommandTarget): Promise<Omit<Check, 'name'>> {
  const { SESv2 } = await import('@aws-sdk/client-sesv2');
  const ses = new SESv2(aws);
  if ((await ses.config.region()).startsWith('cn-')) return { result: 'skipped', detail: 'China has no SES.' };
  const { ProductionAccessEnabled, SendingEnabled, SendQuota } = await ses.getAccount({});
  const quota = `${SendQuota?.Max24HourSend} emails a day and ${SendQuota?.MaxSendRate} a second`;
  if (!SendingEnabled) return { result: 'warning', detail: 'SES has paused sending. Its console says why.' };
  if (ProductionAccessEnabled) return { result: 'ok', detail: quota };
  const advice = 'To email through SES, request production access in its console.';
  return { result: 'warning', detail: `In the sandbox: verified recipients only, ${quota}. ${advice}` };
}

/** The limits of a new AWS account that Belfry would soon meet. */
export function checkQuotas(target: CommandTarget): Promise<Check[]> {
  const checks = Object.entries({ 'Lambda concurrency': lambdaConcurrency, SES: sesAccount });
  return Promise.all(
    checks.map(async ([name, read]): Promise<Check> => {
      if (target.local) return { name, result: 'skipped', detail: 'A local stack has no quotas.' };
      try {
        return { name, ...(await read(target)) };
      } catch (error) {
        return { name, result: 'warning', detail: `Could not be read: ${(error as Error).message}` };
      }
    }),
  );
}
