export const LANES = ['transactional', 'system', 'marketing'] as const;
export type Lane = (typeof LANES)[number];

export const OUTSIDE_CHANNELS = ['sms', 'email', 'app_push', 'mini_program'] as const;
export type OutsideChannel = (typeof OUTSIDE_CHANNELS)[number];

export const CHANNELS = ['in_app', ...OUTSIDE_CHANNELS] as const;
export type Channel = (typeof CHANNELS)[number];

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
