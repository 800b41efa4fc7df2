import { type ChannelDescriptor, HELD_TEMPLATE } from '../descriptor.ts';

export const sms = {
  name: 'sms',
  code: 0,
  address: { field: 'phone', label: 'Phone', type: 'text', max: 64, takesDigits: true },
  template: { body: { label: 'Body', max: 2000, maxRendered: 32_000, rows: 4 }, ...HELD_TEMPLATE },
  needs: { oneOf: [['body'], ['templateId']], message: 'needs a body or a templateId' },
  noticeTemplate: { body: '{{ title }}{% if link %} {{ link }}{% endif %}' },
  // A STOP is said to a number, so it is kept with the account's owner, where a START will look for it.
  optOutScope: 'account',
  awsService: 'sns',
} as const satisfies ChannelDescriptor;
