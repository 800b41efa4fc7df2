import type { ChannelAdapter } from '../adapter.ts';
import { isRefused, noteAnswer, noteRefusal } from './consents.ts';
import { wechat } from './wechat.ts';

export const adapter: ChannelAdapter<'mini_program'> = {
  providers: [wechat],
  normalize: (typed) => typed.trim(),
  consent: { isRefused, noteRefusal, noteAnswer },
};
