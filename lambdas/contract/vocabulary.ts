import type { ChannelDescriptor } from '../channels/descriptor.ts';
import { REGISTRY } from '../channels/registry.ts';

export const LANES = ['transactional', 'system', 'marketing'] as const;
export type Lane = (typeof LANES)[number];

export type { TemplateField } from '../channels/descriptor.ts';

/** A channel's descriptor exactly as it is written, for types that follow from it. */
export type Registered = (typeof REGISTRY)[number];
export type OutsideChannel = Registered['name'];

/** Every channel but the inbox. */
export const DESCRIPTORS: readonly (ChannelDescriptor & { name: OutsideChannel })[] = REGISTRY;
export const OUTSIDE_CHANNELS = DESCRIPTORS.toSorted((a, b) => a.code - b.code).map(({ name }) => name);
export const descriptorOf = (channel: OutsideChannel) =>
  DESCRIPTORS.find(({ name }) => name === channel) as ChannelDescriptor;

/** The names of a channel's template fields that have a trait. */
export const fieldsWith = (channel: OutsideChannel, trait: 'needsFinish' | 'copies') =>
  Object.entries(descriptorOf(channel).template).flatMap(([name, field]) => (field[trait] ? name : []));

export const CHANNELS = ['in_app', ...OUTSIDE_CHANNELS] as const;
export type Channel = (typeof CHANNELS)[number];

export const isOutsideChannel = (channel: Channel): channel is OutsideChannel => channel !== 'in_app';

export const PRIORITIES = ['low', 'normal', 'high', 'urgent'] as const;
export type Priority = (typeof PRIORITIES)[number];

export const CONTENT_TYPES = ['text', 'markdown', 'json'] as const;
export type ContentType = (typeof CONTENT_TYPES)[number];

/** The operator keeps the scenes and provider accounts that all tenants share under this name. */
export const ALL_TENANTS = '*';

/** What stands for the scene of an announcement and of a notice. No scene's code can begin this way. */
export const [ANNOUNCEMENT_SCENE, NOTICE_SCENE] = ['_announcement', '_notice'];

/** For each user. */
export const MAX_DEVICES = 10;

/** Marketing never overrides an opt-out, even if it is critical. */
export const overridesPreferences = ({ critical, lane }: { critical?: boolean; lane: Lane }) =>
  Boolean(critical) && lane !== 'marketing';
