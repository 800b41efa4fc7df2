import type { Interceptor, OutboundCall } from '../../../local/aws/front.ts';
import { awsJson } from '../../../local/aws/service.ts';
import type { Reply } from '../../../local/wire.ts';
import type { Fate } from './fate.ts';
import { subjectsOf } from './subjects.ts';

/** Carries out the entries that are kept, and gives the body of a 200 that reports the others. */
type Split = (input, fails: (index: number) => boolean, run: (input: object) => Promise<object>) => Promise<object>;

const SPLITS: Record<string, Split> = {
  async BatchGetItem({ RequestItems }, fails, run) {
    const [[table, request]] = Object.entries(RequestItems);
    // DynamoDB reads at least one key, or else throttles the whole call.
    const { true: unread, false: Keys } = Object.groupBy(request.Keys, (_, index) => index > 0 && fails(index));
    const answer = await run({ RequestItems: { [table]: { ...request, Keys } } });
    return unread ? { ...answer, UnprocessedKeys: { [table]: { ...request, Keys: unread } } } : answer;
  },

  async SendMessageBatch(input, fails, run) {
    const { true: failed = [], false: Entries } = Object.groupBy(input.Entries, (_, index) => fails(index));
    const { Successful = [], Failed = [] } = Entries ? await run({ ...input, Entries }) : {};
    const refused = failed.map(({ Id }) => ({ Id, SenderFault: false, Code: 'InternalError' }));
    return { Successful, Failed: [...Failed, ...refused] };
  },

  async PutEvents(input, fails, run) {
    const kept = input.Entries.filter((_, index) => !fails(index));
    const results = kept.length ? (await run({ Entries: kept })).Entries : [];
    const Entries = input.Entries.map((each) => results[kept.indexOf(each)] ?? { ErrorCode: 'InternalFailure' });
    return { Entries, FailedEntryCount: Entries.filter(({ ErrorCode }) => ErrorCode).length };
  },
};

export const splitBatches =
  (fate: Fate): Interceptor =>
  async (call: OutboundCall, proceed) => {
    const split = fate.storming && SPLITS[call.action];
    if (!split) return proceed();
    const subjects = subjectsOf(call);
    const fails = (index: number) => Boolean(fate.strike(`entry: ${subjects[index]}`, { 'partial batch': 0.08 }));
    let refusal: Reply | undefined;
    const answer = await split(call.input, fails, async (input) => {
      call.rewrite(input);
      const reply = await proceed();
      if (reply.status !== 200) refusal = reply;
      return { Entries: [], ...JSON.parse(String(reply.body)) };
    });
    return refusal ?? awsJson(answer);
  };
