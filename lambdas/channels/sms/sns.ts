import type { SNSClient } from '@aws-sdk/client-sns';
import * as z from 'zod';
import { awsFailure } from '../providers/aws-failure.ts';
import { SEND_ONCE } from '../providers/connections.ts';
import { deadline } from '../providers/network.ts';
import { cannotCarry, type ErrorCodes } from '../providers/outcomes.ts';
import type { Provider } from '../providers/provider.ts';

const CODES: ErrorCodes = {
  throttled: ['Throttling', 'ThrottledException', 'ThrottlingException'],
  badMessage: ['InvalidParameterException', 'InvalidParameterValueException'],
};

let client: SNSClient | undefined;

export const sns: Provider<'sms'> = {
  name: 'sns',
  channel: 'sms',
  // Sender ids and numbers belong to the AWS account, so a tenant that could choose one could pose as another.
  settings: z.strictObject({}),
  secrets: z.strictObject({}),
  perMinute: 1000,
  identity: () => 'sns',

  async send(_account, { to, content }) {
    if (!content.body) return cannotCarry('missing_body');
    const { SNSClient, PublishCommand } = await import('../../platform/sdk/sns.ts');
    client ??= new SNSClient(SEND_ONCE);
    const command = new PublishCommand({
      PhoneNumber: to,
      Message: content.body,
      MessageAttributes: { 'AWS.SNS.SMS.SMSType': { DataType: 'String', StringValue: 'Transactional' } },
    });
    try {
      const { MessageId } = await client.send(command, { abortSignal: deadline() });
      return MessageId ? { kind: 'sent', messageId: MessageId } : { kind: 'unknown', code: 'unreadable_answer' };
    } catch (error) {
      return awsFailure(CODES, error);
    }
  },
};
