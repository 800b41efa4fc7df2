import { addressesOn } from '../contract/addresses.ts';
import type { ChannelRoute } from '../contract/chains.ts';
import { choiceOf } from '../contract/choices.ts';
import { isOutsideChannel, NOTICE_SCENE, overridesPreferences } from '../contract/vocabulary.ts';
import { timezoneOf } from '../directory/locales.ts';
import { preferencesOf } from '../directory/preferences.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import type { SkipReason } from '../notifications/delivery-state/events.ts';
import type { Notification } from '../notifications/notification.ts';
import { nextLocalTime } from '../platform/local-time.ts';
import type { Scene } from '../scenes/catalog.ts';

/** Why this user must not, or cannot, get this scene on this channel. */
export function whyIneligible(
  user: User | undefined,
  scene: Scene,
  { channel, optIn }: ChannelRoute,
): SkipReason | undefined {
  if (!user?.active) return 'user_inactive';
  if (!isOutsideChannel(channel) && scene.code === NOTICE_SCENE) return undefined;
  if (!overridesPreferences(scene)) {
    const choice = choiceOf(preferencesOf(user), scene, channel);
    if (choice === false) return 'opted_out';
    if (optIn && !choice) return 'not_opted_in';
  }
  return !isOutsideChannel(channel) || addressesOn(user, channel).length ? undefined : 'no_address';
}

/** The transition that starts a notification on those of its channels that this user can get. */
export const startFor = (user: User | undefined, scene: Scene, { deliveries }: Notification) => ({
  type: 'start' as const,
  ineligible: Object.fromEntries(deliveries.map((each) => [each.channel, whyIneligible(user, scene, each)])),
});

/** When the user's quiet hours end, if they hold this scene back now. */
export async function quietUntil(tenant: Tenant, user: User, scene: Scene): Promise<number | undefined> {
  const hours = user.preferences?.quietHours;
  if (!hours || scene.critical || scene.lane === 'transactional') return undefined;
  const [zone, now] = [hours.timezone ?? timezoneOf(tenant, user), Date.now()];
  const end = await nextLocalTime(hours.to, zone, now);
  return end < (await nextLocalTime(hours.from, zone, now)) ? end : undefined;
}
