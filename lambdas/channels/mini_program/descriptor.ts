import { type ChannelDescriptor, HELD_TEMPLATE } from '../descriptor.ts';

export const miniProgram = {
  name: 'mini_program',
  code: 3,
  address: { field: 'wechatOpenId', label: 'WeChat OpenID', type: 'text', max: 128 },
  template: {
    ...HELD_TEMPLATE,
    templateId: { ...HELD_TEMPLATE.templateId, required: true },
    page: { label: 'Page to open', max: 2000, format: 'link', group: 'held' },
  },
  optOutScope: 'template',
} as const satisfies ChannelDescriptor;
