// A refused event is kept to be replayed, but not with its secrets, and a tenant's not with files inside it.
import { Attachment, MAX_ATTACHMENTS } from '../contract/attachments.ts';
import { tenantId } from '../contract/fields.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { findSettings } from '../directory/tenants.ts';
import type { BusEvent } from '../platform/jobs.ts';
import { parseJson } from '../platform/json.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { catalogOf } from '../scenes/catalog.ts';
import { attach } from './files.ts';
import { maskSecrets, secretsOf } from './secrets.ts';

export interface KeptEvent {
  /** As it arrived, but for its secrets and files. Absent if that would not fit in an item. */
  event?: string;
  /** The stored files that it names. */
  files?: { file: string }[];
  /** What was taken out of it, so that it cannot be replayed. */
  withheld?: 'secret' | 'attachment';
}

/** By the tenant that the event claims, even if its source is wrong, or else by the operator's scenes. */
async function secretPaths(main: Table, { detail, 'detail-type': type }: BusEvent): Promise<string[]> {
  const claimed = tenantId.safeParse(Object(detail).tenant).data;
  const settings = (claimed && (await findSettings(main, claimed))) || (await findSettings(main, ALL_TENANTS));
  if (!settings) return [];
  const started = (await catalogOf(main, settings)).filter(({ code, event }) => code === type || event === type);
  return secretsOf(main, settings.tenant.id, started);
}

/**
 * Stores each attachment that is sound, and names it by its file. Any other loses its content. While the event's
 * tenant is in doubt there is nowhere to store them, so they stay in it.
 */
async function byReference(services: Needs<'main' | 'files'>, owner: string, given: unknown[]) {
  const kept: Omit<KeptEvent, 'event'> = {};
  const attachments = await Promise.all(
    given.map(async (each, index) => {
      const sound = index < MAX_ATTACHMENTS ? Attachment.safeParse(each).data : undefined;
      if (sound && owner === ALL_TENANTS) return each;
      const stored = sound && (await orProblem(() => attach(services, owner, sound, 'attachments')));
      if (stored && !(stored instanceof Problem)) {
        kept.files = [...(kept.files ?? []), { file: stored.file }];
        return { filename: stored.filename, file: stored.file };
      }
      if (Object(each).content === undefined) return each;
      kept.withheld = 'attachment';
      return { ...Object(each), content: undefined };
    }),
  );
  return { ...kept, attachments };
}

/** `secrets` are the values that were taken out, which must not be stored. */
export async function eventToKeep(
  services: Needs<'main' | 'files'>,
  owner: string,
  text: string,
): Promise<KeptEvent & { secrets?: string[] }> {
  const plain: BusEvent = JSON.parse(text);
  const paths = await secretPaths(services.main, plain);
  if (!paths.length && !Object(plain.detail).attachments) return { event: text };

  try {
    const event = parseJson(text) as BusEvent;
    const detail = Object(event.detail);
    const { attachments, ...kept } = await byReference(services, owner, [detail.attachments ?? []].flat());
    // In data that is no object, such as JSON within a text, there is no telling where the secret is.
    const within = paths.map((path) => (typeof detail.data === 'object' ? `data.${path}` : 'data'));
    const { masked, values } = maskSecrets(detail, within);
    const edited = { ...masked, attachments: detail.attachments && attachments };
    return {
      ...kept,
      ...(values.length && { withheld: 'secret', secrets: values }),
      event: JSON.stringify({ ...event, detail: edited }),
    };
  } catch (error) {
    // It nests too deeply to be searched.
    if (error instanceof Problem || error instanceof RangeError) return {};
    throw error;
  }
}
