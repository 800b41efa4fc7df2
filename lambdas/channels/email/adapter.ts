import type { ChannelAdapter } from '../adapter.ts';
import { readEmail } from './address.ts';
import { previewEmail } from './preview.ts';
import { sendgrid } from './sendgrid.ts';
import { ses } from './ses.ts';

export const adapter: ChannelAdapter<'email'> = {
  providers: [ses, sendgrid],
  normalize: readEmail,
  preview: previewEmail,
};
