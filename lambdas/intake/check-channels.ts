import { checkContent, checkedChannelsOf } from '../channels/check-content.ts';
import { chainsOf } from '../contract/chains.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { Scene } from '../scenes/catalog.ts';
import type { Compose, TemplateUser } from '../scenes/compose.ts';

/** Refuses what renders but could not be sent, such as a bad address for a copy. */
export async function checkChannels(scene: Scene, tenant: Tenant, compose: Compose, user: TemplateUser): Promise<void> {
  for (const channel of checkedChannelsOf(scene)) {
    const isUsed = chainsOf(scene.channels).some((chain) => chain.some((route) => route.channel === channel));
    if (isUsed) await checkContent(channel, compose(channel, user), tenant);
  }
}
