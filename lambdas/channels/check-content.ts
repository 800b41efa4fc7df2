import { placesWith, type TemplateHolder } from '../contract/scene-rules.ts';
import type { OutsideTemplates } from '../contract/templates.ts';
import { fieldsWith, type OutsideChannel } from '../contract/vocabulary.ts';
import type { Tenant } from '../directory/tenants.ts';
import { Problem } from '../platform/problem.ts';
import type { ChannelAdapter } from './adapter.ts';

/** A rendered template in its normal form. It throws a `Problem` for one that this tenant cannot send. */
export async function checkContent(channel: OutsideChannel, content: OutsideTemplates[OutsideChannel], tenant: Tenant) {
  if (!fieldsWith(channel, 'checked').length) return content;
  // The adapter's own `check`, loaded without the providers, which would split the send API's bundle into many files.
  const { check }: Pick<ChannelAdapter, 'check'> = await import(`./${channel}/check.ts`);
  try {
    return check?.(content, tenant) ?? content;
  } catch (error) {
    throw error instanceof Problem
      ? new Problem(error.kind, error.code, `templates.${channel}.${error.message}`)
      : error;
  }
}

const known = new WeakMap<object, OutsideChannel[]>();

/** The channels on which a scene has anything to check. For most there are none, and accepting loads no adapter. */
export function checkedChannelsOf(scene: TemplateHolder): OutsideChannel[] {
  const channels = known.get(scene) ?? [...new Set(placesWith(scene, 'checked').map(({ channel }) => channel))];
  known.set(scene, channels);
  return channels;
}
