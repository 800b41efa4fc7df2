import type { ChannelDescriptor } from '../descriptor.ts';

export const appPush = {
  name: 'app_push',
  code: 2,
  address: { field: 'pushTokens', label: 'Push devices', type: 'devices' },
  template: {
    title: { label: 'Title', max: 2000 },
    body: { label: 'Body', max: 10_000, maxRendered: 32_000, required: true, rows: 3 },
    link: { label: 'Link', max: 2000, format: 'link' },
    data: { label: 'Data for the app', max: 'map' },
  },
  noticeTemplate: { title: '{{ title }}', body: '{{ body }}', link: '{{ link }}' },
  shownAsAlert: true,
} as const satisfies ChannelDescriptor;
