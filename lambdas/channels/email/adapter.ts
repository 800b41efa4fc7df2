import type { ChannelAdapter } from '../adapter.ts';
import { readEmail } from './address.ts';
import { check } from './check.ts';
import { sendgrid } from './sendgrid.ts';
import { ses } from './ses.ts';

export const adapter: ChannelAdapter<'email'> = {
  providers: [ses, sendgrid],
  normalize: readEmail,
  check,
  prepare: async (email) => (email.text || !email.html ? email : { ...email, text: await textOf(email.html) }),
};

async function textOf(html: string): Promise<string> {
  const { convert } = await import('html-to-text');
  const headings = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
    selector,
    options: { uppercase: false },
  }));
  const selectors = [...headings, { selector: 'img', format: 'skip' }, { selector: 'tr', format: 'block' }];
  return convert(html, { wordwrap: false, selectors, limits: { maxDepth: 100 } });
}
