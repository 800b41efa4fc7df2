import type { Cloud } from '../cloud.ts';
import { chunks } from '../meter.ts';
import { forward } from '../wire.ts';
import { AwsError, notImplemented, type Service } from './service.ts';

/** Says what an SNS publish needs from IAM and the template, and leaves the rest to the stand-in. */
export function createSns({ stack, meter }: Cloud, standIns: string): Service {
  const topics = stack.all('AWS::SNS::Topic').map(({ ref }) => ref);
  return (request) => {
    const input = Object.fromEntries(new URLSearchParams(String(request.body)));
    const { Action, TopicArn, PhoneNumber = '', Message = '' } = input;
    if (Action !== 'Publish') throw notImplemented(`sns:${Action}`);
    return {
      action: Action,
      input,
      needs: [{ action: 'sns:Publish', resource: TopicArn ?? PhoneNumber }],
      run() {
        if (TopicArn && !topics.includes(TopicArn)) throw new AwsError('NotFound', 'Topic does not exist', 404);
        if (TopicArn) meter.sns.publishes += chunks(Buffer.byteLength(Message), 64);
        return forward(`${standIns}/sns.amazonaws.com/`, request);
      },
    };
  };
}
