import { type ChannelDescriptor, HELD_TEMPLATE } from '../descriptor.ts';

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
    html: { label: 'HTML', max: 150_000, maxRendered: 300_000, format: 'html', rows: 10 },
    ...HELD_TEMPLATE,
    markdown: {
      label: 'Markdown',
      hint: 'A link on a line of its own becomes a button.',
      max: 50_000,
      format: 'markdown',
      rows: 10,
    },
    layout: { label: 'Layout', max: 64, format: 'literal', nonEmpty: true, inherited: true },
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
  lateBounces: true,
  awsService: 'ses',
} as const satisfies ChannelDescriptor;
