import type { Cloud } from '../cloud.ts';
import { arn } from '../resource-types.ts';
import { unsupported } from '../startup-error.ts';
import type { Functions } from './functions.ts';

interface ScheduleProps {
  ScheduleExpression: string;
  Target: { Arn: string; RoleArn: string; Input?: string };
}

/** EventBridge Scheduler, for rates in minutes or hours. */
export function createScheduler({ stack, iam, meter, log }: Cloud, functions: Functions) {
  const schedules = stack.all<ScheduleProps>('AWS::Scheduler::Schedule').map(({ name, props }) => {
    const { ScheduleExpression, Target } = props;
    const [, count, unit] =
      /^rate\((\d+) (minute|hour)s?\)$/.exec(ScheduleExpression) ?? unsupported(ScheduleExpression);
    const fn = functions.find(Target.Arn);
    const context = { 'aws:SourceArn': arn('scheduler', 'schedule-group/default') };
    iam.demand('scheduler.amazonaws.com', ['sts:AssumeRole'], Target.RoleArn, context);
    return {
      everyMs: Number(count) * (unit === 'hour' ? 3600_000 : 60_000),
      async fire(): Promise<void> {
        meter.scheduler.invocations++;
        const reason = iam.refusal(Target.RoleArn, { action: 'lambda:InvokeFunction', resource: fn.arn });
        if (reason) log({ function: name, level: 'error', text: reason });
        else await fn.invoke(JSON.parse(Target.Input ?? '{}'));
      },
    };
  });
  return {
    start: () => schedules.map(({ fire, everyMs }) => setInterval(fire, everyMs)),
    fire: () => Promise.all(schedules.map(({ fire }) => fire())),
  };
}
