import { findSettings, type Settings } from '../directory/tenants.ts';
import type { BusEvent } from '../platform/jobs.ts';
import { parseJson } from '../platform/json.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { catalogOf, loadScene } from '../scenes/catalog.ts';
import { valueAt } from '../scenes/data-path.ts';

/** Where an event can name recipients: in `to`, and wherever the scenes that it starts look for them. */
export async function recipientPaths(main: Table, settings: Settings, { detail, 'detail-type': type }: BusEvent) {
  const { id } = settings.tenant;
  const started = (await catalogOf(main, settings)).filter(({ code, event }) => code === type || event === type);
  const scenes = await Promise.all(started.map(({ version }) => loadScene(main, id, version)));
  const inData = scenes.flatMap(({ trigger: { to, tenant } = {} }) =>
    to && (!tenant || valueAt(detail, `data.${tenant}`) === id) ? `data.${to}` : [],
  );
  return ['to', ...inData].flatMap((path) => [`${path}.users`, path]);
}

export const isId = (value: unknown) => typeof value === 'string' || typeof value === 'number';

/** The users that an event names, whatever else is wrong with it. */
export async function recipientsOf(main: Table, owner: string, text: string | undefined): Promise<string[]> {
  const event = text && (await orProblem(() => parseJson(text) as BusEvent));
  const settings = await findSettings(main, owner);
  if (!event || event instanceof Problem || !settings) return [];
  const values = (await recipientPaths(main, settings, event)).flatMap((path) => valueAt(event.detail, path));
  return [...new Set(values.filter(isId).map(String))];
}
