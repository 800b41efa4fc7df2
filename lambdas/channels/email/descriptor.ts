import { type ChannelDescriptor, HELD_TEMPLATE } from '../descriptor.ts';

const HEADER = { max: 2000, group: 'secondary', inherited: true, needsFinish: true } as const;
const COPIES = { ...HEADER, hint: 'One address on each line.', copies: true, rows: 2 } as const;
const ENVELOPE = {
  from: { ...HEADER, label: 'From address', hint: "Within the tenant's identities. The account's if left empty." },
  fromName: { ...HEADER, label: 'Sender name', maxRendered: 100 },
  replyTo: { ...HEADER, label: 'Reply to' },
  cc: { ...COPIES, label: 'Cc' },
  bcc: { ...COPIES, label: 'Bcc' },
} as const;

export const email = {
  name: 'email',
  code: 1,
  address: { field: 'email', label: 'Email address', type: 'text', max: 400, ignoresCase: true },
  template: {
    subject: { label: 'Subject', max: 2000 },
    text: {
      label: 'Plain text',
      hint: 'Made from the HTML if left empty.',
      max: 50_000,
      maxRendered: 100_000,
      rows: 2,
      group: 'secondary',
    },
    html: { label: 'HTML', max: 150_000, maxRendered: 300_000, format: 'html', needsFinish: true, rows: 10 },
    ...ENVELOPE,
    ...HELD_TEMPLATE,
    markdown: {
      label: 'Markdown',
      hint: 'A link on a line of its own becomes a button.',
      max: 50_000,
      maxRendered: 300_000,
      format: 'markdown',
      needsFinish: true,
      rows: 10,
    },
    layout: { label: 'Layout', max: 64, format: 'literal', nonEmpty: true, inherited: true, needsFinish: true },
    preheader: {
      label: 'Preheader',
      hint: 'What mail programs show after the subject.',
      max: 2000,
      group: 'secondary',
    },
  },
  needs: {
    oneOf: [['templateId'], ['subject', 'text'], ['subject', 'html'], ['subject', 'markdown']],
    message: 'needs a subject and markdown, html or text, or a templateId',
  },
  noticeTemplate: { subject: '{{ title }}', text: '{{ body }}{% if link %}\n\n{{ link }}{% endif %}' },
  unsubscribeLink: true,
  attachments: true,
  lateBounces: true,
  awsService: 'ses',
} as const satisfies ChannelDescriptor;
