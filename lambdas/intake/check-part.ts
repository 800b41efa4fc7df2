// A layout, a partial or the brand reaches every later send, so the scenes that use it are rendered before it changes.
import pMap from 'p-map';
import type * as z from 'zod';
import type { CheckWith } from '../contract/operations.ts';
import type { CheckedScenes } from '../contract/parts.ts';
import type { SceneDefinition } from '../contract/scenes.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { findSettings, type Settings } from '../directory/tenants.ts';
import { invalid, orProblem, Problem } from '../platform/problem.ts';
import type { Item, Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { catalogOf, loadScene, type SceneEntry } from '../scenes/catalog.ts';
import { USES_PARTS } from '../scenes/entries.ts';
import {
  BUILT_IN,
  currentParts,
  describePart,
  draftsOf,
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
import { checkScene, tryScene, variablesOfEntry, withParts } from './check-scene.ts';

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

async function scenesUsing(main: Table, settings: Settings, ...references: string[]): Promise<SceneEntry[]> {
  const [scenes, index] = await Promise.all([catalogOf(main, settings), partIndexOf(main, settings)]);
  return scenes.filter(({ uses = [] }) => [...reachedFrom(uses, index)].some((each) => references.includes(each)));
}

/** Gives the variables that the scene would then need. One that cannot render today holds up no change. */
async function tryChanged(
  main: Table,
  before: Settings,
  after: Settings,
  entry: SceneEntry,
  drafts?: PartsByReference,
  replacement?: SceneDefinition,
) {
  const { id } = before.tenant;
  const stored = await loadScene(main, id, entry.version);
  const attempt = (settings: Settings, definition: SceneDefinition, parts?: PartsByReference) =>
    orProblem(async () => {
      const scene = await withParts(main, settings, definition, parts);
      await tryScene(settings, scene);
      return variablesOf(scene);
    });
  const result = await attempt(after, replacement ?? stored, drafts);
  if (!(result instanceof Problem)) return result;
  if ((await attempt(before, stored)) instanceof Problem) return new Map<string, boolean>();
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

/** Gives the drafts that reach a tenant: the operator's do not where it has its own. */
async function draftsFor(main: Table, owner: Settings, each: Settings, drafts: PartsByReference) {
  if (each.tenant.id === owner.tenant.id) return drafts;
  const index = await partIndexOf(main, each);
  const inherits = (version = BUILT_IN) => version === BUILT_IN || isShared(version);
  return Object.fromEntries(Object.entries(drafts).filter(([reference]) => inherits(index.get(reference)?.version)));
}

/** With `next`, it checks the state that all those changes lead to. */
export async function checkPart(
  main: Table,
  settings: Settings,
  reference: string,
  part: Part,
  next: CheckWith = {},
): Promise<z.input<typeof CheckedScenes>> {
  const drafts = { ...draftsOf(next), [reference]: part };
  const nextScenes = new Map(Object.entries(next.scenes ?? {}));
  const deadline = performance.now() + TIME_TO_CHECK;
  const checkDraft = async (each: string, draft: Part) =>
    checkAlone(each, draft, await currentParts(main, settings, partsUsedByPart(draft), drafts));
  async function checkNext(what: string, check: () => Promise<unknown>) {
    if (performance.now() > deadline) throw invalid('checkWith: holds more than there is time to check');
    const fault = await orProblem(check);
    if (fault instanceof Problem) throw invalid(`The ${what} that goes with it has a fault. ${fault.message}`);
  }
  await checkDraft(reference, part);
  for (const [other, draft] of Object.entries(drafts)) {
    if (other !== reference) await checkNext(describePart(other), () => checkDraft(other, draft));
  }
  for (const [code, scene] of nextScenes) {
    if (scene) await checkNext(`scene ${code}`, () => checkScene(main, settings, scene, drafts));
  }

  const scenes = [];
  const references = Object.keys(drafts);
  const tenants = (await pMap(references, (each) => affectedTenants(main, settings, each), { concurrency: 1 })).flat();
  for (const each of new Map(tenants.map((found) => [found.tenant.id, found])).values()) {
    const reaching = await draftsFor(main, settings, each, drafts);
    for (const entry of await scenesUsing(main, each, ...Object.keys(reaching))) {
      if (performance.now() > deadline) return { scenes: scenes.slice(0, LISTED), complete: false };
      const isReached = each.tenant.id === settings.tenant.id || isShared(entry.version);
      const replacement = isReached ? nextScenes.get(entry.code) : undefined;
      if (replacement === null) continue;
      const needed = await tryChanged(main, each, each, entry, reaching, replacement);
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
