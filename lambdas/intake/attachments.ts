// Which scenes carry a message's attachments. Few messages have any, so a send loads this with import().
import { type Attached, type Attachment, MAX_ATTACHED_BYTES } from '../contract/attachments.ts';
import { chainsOf } from '../contract/chains.ts';
import { type Channel, descriptorOf, isOutsideChannel } from '../contract/vocabulary.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Scene, SceneContext, SceneEntry } from '../scenes/catalog.ts';
import { attach, copyTo } from './files.ts';

const canCarry = (channel: Channel) => isOutsideChannel(channel) && descriptorOf(channel).attachments;
const notCarried = ({ code }: Scene, why: string) =>
  new Problem('refused', 'attachments_not_carried', `attachments: the scene ${code} ${why}`);

/**
 * Checks and stores what a scene is to carry. `owner` is the tenant whose files are named. `others` are the other
 * scenes of the same event, of which one with an email is enough.
 */
export async function attachmentsFor(
  services: Needs<'main' | 'files'>,
  { settings: { tenant }, scene }: SceneContext,
  given: Attachment[] = [],
  owner = tenant.id,
  others: SceneEntry[] = [],
): Promise<Attached[] | undefined> {
  if (!given.length) return undefined;
  if (!chainsOf(scene.channels).some((chain) => chain.some(({ channel }) => canCarry(channel)))) {
    if (others.some(({ channels }) => channels.some(canCarry))) return undefined;
    throw notCarried(scene, 'has no email channel to carry them');
  }
  if (scene.digest) throw notCarried(scene, 'is a digest, which cannot carry them');

  const results = await Promise.allSettled(given.map((each, at) => attach(services, owner, each, `attachments.${at}`)));
  const attached = results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
  let bytes = 0;
  for (const [index, { filename, size }] of attached.entries()) {
    bytes += size;
    if (bytes <= MAX_ATTACHED_BYTES) continue;
    const sum = `with ${JSON.stringify(filename)} the files come to ${bytes} bytes`;
    const detail = `attachments.${index}: ${sum}, and the limit is ${MAX_ATTACHED_BYTES} (20 MB)`;
    throw new Problem('too_large', 'too_large', detail);
  }
  return owner === tenant.id ? attached : Promise.all(attached.map((each) => copyTo(services, owner, tenant.id, each)));
}
