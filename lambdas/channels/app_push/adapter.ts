import type { ChannelAdapter } from '../adapter.ts';
import { claimDevices, devicesOf, releaseDevices } from './devices.ts';
import { fcm } from './fcm.ts';
import { jpush } from './jpush.ts';

export const adapter: ChannelAdapter<'app_push'> = {
  providers: [jpush, fcm],
  currentAddresses: async (main, tenant, user) => ({ pushTokens: await devicesOf(main, tenant, user) }),
  addressesSaved: (main, tenant, user, { pushTokens }) => claimDevices(main, tenant, user.sk, pushTokens ?? []),
  erase: releaseDevices,
};
