import type { ChannelRoute } from '../contract/scenes.ts';
import { NOTICE_SCENE, type OutsideChannel } from '../contract/vocabulary.ts';
import { timezoneOf } from '../directory/locales.ts';
import { choiceOf } from '../directory/preferences.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { nextLocalTime } from '../platform/local-time.ts';
import type { Scene } from '../scenes/catalog.ts';

export const ADDRESS_FIELDS = { email: 'email', sms: 'phone', mini_program: 'wechatOpenId' } as const;

const hasAddress = (user: User, channel: OutsideChannel) =>
  Boolean(channel === 'app_push' ? user.pushTokens?.length : user[ADDRESS_FIELDS[channel]]);

/** Why this user must not, or cannot, get this scene on this channel. */
export function whyIneligible(
  user: User | undefined,
  scene: Scene,
  { channel, optIn }: ChannelRoute,
): string | undefined {
  if (!user?.active) return 'user_inactive';
  if (channel === 'in_app' && scene.code === NOTICE_SCENE) return undefined;
  if (!scene.critical) {
    const choice = choiceOf(user, scene.category, channel);
    if (choice === false) return 'opted_out';
    if (optIn && !choice) return 'not_opted_in';
  }
  return channel === 'in_app' || hasAddress(user, channel) ? undefined : 'no_address';
}

/** When the user's quiet hours end, if they hold this scene back now. */
export async function quietUntil(tenant: Tenant, user: User, scene: Scene): Promise<number | undefined> {
  const hours = user.preferences?.quietHours;
  if (!hours || scene.critical || scene.lane === 'transactional') return undefined;
  const [zone, now] = [hours.timezone ?? timezoneOf(tenant, user), Date.now()];
  const end = await nextLocalTime(hours.to, zone, now);
  return end < (await nextLocalTime(hours.from, zone, now)) ? end : undefined;
}
