import { randomUUID } from 'node:crypto';
import { signedForAws } from './credentials.ts';
import type { Published, StandIn } from './stand-in.ts';

const xml = (body: string, status = 200) => new Response(body, { status, headers: { 'content-type': 'text/xml' } });

const error = (status: number, code: string) =>
  xml(`<ErrorResponse><Error><Code>${code}</Code><Message>${code}</Message></Error></ErrorResponse>`, status);

export const sns = (onPublish: (message: Omit<Published, 'at'>) => void): StandIn => ({
  name: 'sns',
  channel: 'sms',
  hosts: ['sns.amazonaws.com'],
  demoAccount: () => ({ settings: {}, secrets: {} }),
  outsideChannel: ({ body }) => new URLSearchParams(body).has('TopicArn'),

  serve({ headers, body }) {
    if (!signedForAws(headers, 'sns')) return error(403, 'MissingAuthenticationToken');
    const { Action, TopicArn, Subject, Message, PhoneNumber = '' } = Object.fromEntries(new URLSearchParams(body));
    if (Action !== 'Publish') return error(400, 'InvalidAction');
    if (!Message || (Subject !== undefined && !/^\P{Cc}{1,99}$/u.test(Subject))) return error(400, 'InvalidParameter');
    const messageId = randomUUID();
    const answer = xml(
      `<PublishResponse><PublishResult><MessageId>${messageId}</MessageId></PublishResult></PublishResponse>`,
    );
    if (TopicArn) {
      onPublish({ topicArn: TopicArn, subject: Subject, message: Message });
      return answer;
    }
    if (!/^\+\d{7,15}$/.test(PhoneNumber) || Message.length > 1600) return error(400, 'InvalidParameter');
    return { item: { to: PhoneNumber, text: Message, messageId }, answer };
  },

  refusals: {
    unavailable: () => error(503, 'ServiceUnavailable'),
    retry: () => error(400, 'Throttling'),
    provider_fault: () => error(403, 'AuthorizationError'),
    bad_message: () => error(400, 'InvalidParameter'),
  },
});
