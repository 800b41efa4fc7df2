// A layout, a partial or the brand reaches every later send, so the scenes that use it are rendered before it changes.
import pMap from 'p-map';
import type * as z from 'zod';
import type { CheckedScenes } from '../contract/parts.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { findSettings, type Settings } from '../directory/tenants.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Item, Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { catalogOf, loadScene, type SceneEntry } from '../scenes/catalog.ts';
import { USES_PARTS } from '../scenes/entries.ts';
import {
  currentParts,
  describePart,
  loadPart,
  type Part,
  type PartsByReference,
  partIndexOf,
  partsUsedByPart,
  reachedFrom,
} from '../scenes/parts.ts';
import { findOwnPart, inheritedPart } from '../scenes/save-part.ts';
import { newlyRequired, variablesInSource, variablesOf } from '../scenes/variables.ts';
import { isShared } from '../scenes/versions.ts';
import { tryScene, variablesOfEntry, withParts } from './check-scene.ts';

/** An operator can have more tenants than one call has time for. */
const TIME_TO_CHECK = 15 * SECOND;
const LISTED = 100;

/** The owner, and for the operator each tenant with scenes or parts of its own that the change can reach. */
async function affectedTenants(main: Table, settings: Settings, reference: string): Promise<Settings[]> {
  if (settings.tenant.id !== ALL_TENANTS) return [settings];
  const listed = await main.queryAll<Item & { lookupOrder: string }>({ index: 'lookup', partition: USES_PARTS });
  const ids = new Set([ALL_TENANTS, ...listed.map(({ lookupOrder }) => lookupOrder.split('#')[0] ?? '')]);
  const ifInheriting = async (id: string) => {
    const [found, own] = await Promise.all([findSettings(main, id), findOwnPart(main, id, reference)]);
    return found && (id === ALL_TENANTS || !own) ? found : [];
  };
  return (await pMap(ids, ifInheriting, { concurrency: 50 })).flat();
}

async function scenesUsing(main: Table, settings: Settings, reference: string): Promise<SceneEntry[]> {
  const [scenes, index] = await Promise.all([catalogOf(main, settings), partIndexOf(main, settings)]);
  return scenes.filter(({ uses = [] }) => reachedFrom(uses, index).has(reference));
}

/** Gives the variables that the scene would then need. One that cannot render today holds up no change. */
async function tryChanged(
  main: Table,
  before: Settings,
  after: Settings,
  entry: SceneEntry,
  drafts?: PartsByReference,
) {
  const { id } = before.tenant;
  const stored = await loadScene(main, id, entry.version);
  const attempt = (settings: Settings, parts?: PartsByReference) =>
    orProblem(async () => {
      const scene = await withParts(main, settings, stored, parts);
      await tryScene(settings, scene);
      return variablesOf(scene);
    });
  const result = await attempt(after, drafts);
  if (!(result instanceof Problem)) return result;
  if ((await attempt(before)) instanceof Problem) return new Map<string, boolean>();
  const whose = id === ALL_TENANTS || isShared(entry.version) ? 'the shared scene' : `${id}'s scene`;
  throw new Problem('invalid', 'breaks_scene', `It would break ${whose} ${entry.code}. ${result.message}`);
}

function checkAlone(reference: string, part: Part, parts: PartsByReference): void {
  for (const [field, source] of Object.entries(part)) {
    const variables = variablesInSource(field, source, parts);
    if (reference.startsWith('layout/') && source && !variables.has('content')) {
      throw new Problem('invalid', 'invalid_template', `${field}: must have {{ content }}, where the email goes`);
    }
  }
}

export async function checkPart(
  main: Table,
  settings: Settings,
  reference: string,
  part: Part,
): Promise<z.input<typeof CheckedScenes>> {
  const drafts = { [reference]: part };
  checkAlone(reference, part, await currentParts(main, settings, partsUsedByPart(part), drafts));
  const deadline = performance.now() + TIME_TO_CHECK;
  const scenes = [];
  for (const each of await affectedTenants(main, settings, reference)) {
    for (const entry of await scenesUsing(main, each, reference)) {
      if (performance.now() > deadline) return { scenes: scenes.slice(0, LISTED), complete: false };
      const needed = await tryChanged(main, each, each, entry, drafts);
      const newVariables = newlyRequired(needed, await variablesOfEntry(main, each, entry));
      scenes.push({ tenant: each.tenant.id, code: entry.code, newVariables });
    }
  }
  return {
    scenes: scenes.sort((a, b) => b.newVariables.length - a.newVariables.length).slice(0, LISTED),
    complete: true,
  };
}

/** An override can go if what it hides does as well. Any other part can go only when nothing uses it. */
export async function checkPartRemoval(main: Table, settings: Settings, reference: string): Promise<void> {
  const inherited = await inheritedPart(main, settings, reference);
  if (inherited) {
    await checkPart(main, settings, reference, await loadPart(main, settings.tenant.id, inherited.version));
    return;
  }
  async function usersIn(each: Settings): Promise<string[]> {
    const where = each.tenant.id === settings.tenant.id ? '' : ` of ${each.tenant.id}`;
    const scenes = (await scenesUsing(main, each, reference)).map(({ code }) => `scene ${code}`);
    const parts = [...(await partIndexOf(main, each))].filter(
      ([other, { uses }]) => other !== reference && uses?.includes(reference),
    );
    return [...scenes, ...parts.map(([other]) => describePart(other))].map((name) => `the ${name}${where}`);
  }
  const users = (await pMap(await affectedTenants(main, settings, reference), usersIn, { concurrency: 25 })).flat();
  if (users.length) throw new Problem('conflict', 'in_use', `It is used by ${users.slice(0, 10).join(', ')}.`);
}

/** For a change that takes a field out of the brand. */
export async function checkBrand(main: Table, before: Settings, after: Settings): Promise<void> {
  for (const entry of await catalogOf(main, before)) await tryChanged(main, before, after, entry);
}
