import { loadSettings, type Settings } from '../directory/tenants.ts';
import { deleteRefusal, type Refusal, refusalPartitions } from '../intake/refusals.ts';
import type { BusEvent } from '../platform/jobs.ts';
import { parseJson } from '../platform/json.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { catalogOf, loadScene } from '../scenes/catalog.ts';
import { valueAt } from '../scenes/data-path.ts';
import type { Erasure } from './erasure-job.ts';
import { type JobStep, nextPage } from './steps.ts';

/** Where an event can name recipients: in `to`, and wherever the scenes that it starts look for them. */
async function recipientPaths(main: Table, settings: Settings, { detail, 'detail-type': type }: BusEvent) {
  const { id } = settings.tenant;
  const started = (await catalogOf(main, settings)).filter(({ code, event }) => code === type || event === type);
  const scenes = await Promise.all(started.map(({ version }) => loadScene(main, id, version)));
  const inData = scenes.flatMap(({ trigger: { to, tenant } = {} }) =>
    to && (!tenant || valueAt(detail, `data.${tenant}`) === id) ? `data.${to}` : [],
  );
  return ['to', ...inData].flatMap((path) => [`${path}.users`, path]);
}

/**
 * Reads a refused event that names a user, and leaves in it either that user `alone`, or the `others`.
 * `shared` says that it names others too.
 */
export async function divideEvent(main: Table, settings: Settings, text: string, id: string, keep: 'alone' | 'others') {
  const event = await orProblem(() => parseJson(text) as BusEvent);
  // What cannot be read cannot be replayed for anyone.
  if (event instanceof Problem) return text.includes(JSON.stringify(id)) ? { shared: false } : undefined;
  const isId = (value: unknown) => typeof value === 'string' || typeof value === 'number';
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
    if (!found) continue;
    cleared++;
    if (!found.shared) {
      await deleteRefusal(main, tenant, refusal, true);
      continue;
    }
    await main.rewrite(refusal, 'reason', (reason) => reason.replaceAll(quoted, 'an erased user'));
    await main.rewrite(refusal, 'event', async (text) => JSON.stringify((await divide(text))?.event));
  }
  return { ...page, cleared };
};
