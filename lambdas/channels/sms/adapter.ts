import { lazy } from '../../platform/aws.ts';
import type { ChannelAdapter } from '../adapter.ts';
import { aliyun } from './aliyun.ts';
import { smsSegments } from './segments.ts';
import { sns } from './sns.ts';
import { twilio } from './twilio.ts';

/** It brings the phone tables, which a sender has no use for. */
const phones = lazy(() => import('./address.ts'));

export const adapter: ChannelAdapter<'sms'> = {
  providers: [aliyun, twilio, sns],
  normalize: async (typed, { region }) => (await phones()).readPhone(typed, region),
  spellings: async (typed, { region }) => (await phones()).phoneSpellings(typed, region),
  preview: ({ body }) => ({ segments: body === undefined ? undefined : smsSegments(body) }),
};
