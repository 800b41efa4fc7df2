import { loadSettings, type Settings } from '../directory/tenants.ts';
import { isId, recipientPaths } from '../intake/event-recipients.ts';
import { deleteRefusal, isForOnly, type Refusal, refusalPartitions } from '../intake/refusals.ts';
import type { BusEvent } from '../platform/jobs.ts';
import { parseJson } from '../platform/json.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { valueAt } from '../scenes/data-path.ts';
import { type JobStep, nextPage } from '../scheduler/stepped-jobs.ts';
import type { Erasure } from './erasure-job.ts';

/**
 * Reads a refused event that names a user, and leaves in it either that user `alone`, or the `others`.
 * `shared` says that it names others too.
 */
export async function divideEvent(main: Table, settings: Settings, text: string, id: string, keep: 'alone' | 'others') {
  const event = await orProblem(() => parseJson(text) as BusEvent);
  // What cannot be read cannot be replayed for anyone.
  if (event instanceof Problem) return text.includes(JSON.stringify(id)) ? { shared: false } : undefined;
  const named: string[] = [];
  for (const path of await recipientPaths(main, settings, event)) {
    const value = valueAt(event.detail, path);
    if (!isId(value) && !Array.isArray(value)) continue;
    const ids = [value].flat().filter(isId);
    named.push(...ids.map(String));
    const kept = ids.filter((each) => (String(each) === id) === (keep === 'alone'));
    const [, above = '', field = ''] = /^(.*)\.(.*)$/.exec(`detail.${path}`) ?? [];
    Reflect.set(Object(valueAt(event, above)), field, Array.isArray(value) ? kept : kept[0]);
  }
  return named.includes(id) ? { event, shared: named.some((each) => each !== id) } : undefined;
}

/** An event for the user alone is deleted. One for several stays, so that it can be replayed for the others. */
export const eraseFromRefusals: JobStep<Erasure> = async ({ main }, { tenant, id }, cursor) => {
  const settings = await loadSettings(main, tenant);
  const { items, ...page } = await nextPage<Refusal>(main, refusalPartitions(tenant), cursor);
  const quoted = JSON.stringify(id);
  let cleared = 0;
  for (const refusal of items) {
    const divide = (text: string) => divideEvent(main, settings, text, id, 'others');
    const found = refusal.event === undefined ? undefined : await divide(refusal.event);
    if (!found && !isForOnly(refusal, tenant, id)) continue;
    cleared++;
    if (!found?.shared) {
      await deleteRefusal(main, tenant, refusal, true);
      continue;
    }
    await main.rewrite(refusal, 'reason', (reason) => reason.replaceAll(quoted, 'an erased user'));
    await main.rewrite(refusal, 'event', async (text) => JSON.stringify((await divide(text))?.event));
  }
  return { ...page, cleared };
};
