// A scene is rendered before it is saved, so that its author meets a fault before any order does.
import { composer } from '../channels/compose.ts';
import type { SceneDefinition } from '../contract/scenes.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import { invalid, orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { definitionOf, loadScene, type Scene, type SceneEntry } from '../scenes/catalog.ts';
import { DIGEST_FIELDS, eventData } from '../scenes/digest-data.ts';
import { mapSources, routedTemplates, type SceneTemplates } from '../scenes/fields.ts';
import { STAND_IN, scopeOf, type TemplateScope } from '../scenes/liquid/values.ts';
import { currentParts, type PartsByReference, partsUsedBy } from '../scenes/parts.ts';
import { requireFit } from '../scenes/save-scene.ts';
import type { MessageToRender } from '../scenes/scope.ts';
import { type NeededVariables, variablesInSource, variablesOf } from '../scenes/variables.ts';
import { requireJson } from './content.ts';

export type SceneDraft = SceneDefinition & Pick<Scene, 'parts' | 'lacksBuiltIns'>;

export function checkSources({ templates, locales }: SceneTemplates): void {
  mapSources(
    { templates, locales },
    [],
    (source, path) => source.includes('{') && variablesInSource(path.join('.'), source),
  );
}

/** The example, with stand-ins for the fields that a message has beside its data. */
function trialData(scene: SceneDefinition): TemplateScope {
  if (!scene.example) return {};
  const scope = scopeOf(eventData(scene, JSON.stringify(scene.example), {}));
  for (const holder of [scope, ...(scene.digest ? (scope.events as TemplateScope[]) : [])]) {
    for (const field of scene.digest ? DIGEST_FIELDS : ['bizId']) holder[field] ??= STAND_IN;
  }
  return scope;
}

const TIME_TO_TRY = 10 * SECOND;

/** Renders every channel in every locale. With no example, it finds the faults that no data could avoid. */
export async function tryScene(settings: Settings, scene: SceneDraft): Promise<void> {
  const standIns: MessageToRender['standIns'] = ['user'];
  if (!scene.example) standIns.push('data');
  if (settings.tenant.id === ALL_TENANTS) standIns.push('tenant');
  const data = trialData(scene);
  const deadline = performance.now() + TIME_TO_TRY;

  for (const { channel, locale, path } of routedTemplates(scene)) {
    if (performance.now() > deadline) throw invalid('templates: with all their locales, take too long to render');
    const chosen = { ...scene, version: undefined, locales: locale ? scene.locales : undefined };
    const result = await orProblem(async () => {
      const compose = composer({ settings, scene: chosen }, data, { standIns });
      const content = await compose(channel, { id: '1', locale });
      if (scene.example && 'contentType' in content && content.contentType === 'json') requireJson(content.body, path);
    });
    if (result instanceof Problem) throw asFaultOfScene(result);
  }
}

/** What would refuse a message is here a fault of the scene, and its data is the example. */
function asFaultOfScene(problem: Problem): Problem {
  if (problem.kind !== 'refused') return problem;
  const code = problem.code.startsWith('invalid_') ? problem.code : 'invalid_template';
  return new Problem('invalid', code, problem.message.replace(/(?<=^|; )data\b/g, 'example'));
}

export const withParts = async <S extends SceneDefinition>(
  main: Table,
  settings: Settings,
  scene: S,
  drafts?: PartsByReference,
) => ({
  ...scene,
  parts: await currentParts(main, settings, partsUsedBy(scene), drafts),
});

/** Gives the variables that the scene reads. */
export async function checkScene(
  main: Table,
  settings: Settings,
  definition: SceneDefinition,
  drafts?: PartsByReference,
): Promise<NeededVariables> {
  requireFit(definition);
  checkSources(definition);
  const { schema, example } = definition;
  const checkData = schema && (await import('../scenes/json-schema.ts')).compileSchema(schema, { isNew: true });
  const misfit = example && (await orProblem(() => checkData?.(JSON.stringify(example))));
  if (misfit) throw asFaultOfScene(misfit);
  const scene = await withParts(main, settings, definition, drafts);
  await tryScene(settings, scene);
  return variablesOf(scene);
}

/** A scene that was saved with a fault needs nothing that can be named. */
export async function variablesOfEntry(main: Table, settings: Settings, { version }: Pick<SceneEntry, 'version'>) {
  const definition = definitionOf(await loadScene(main, settings.tenant.id, version));
  const variables = await orProblem(async () => variablesOf(await withParts(main, settings, definition)));
  return variables instanceof Problem ? new Map<string, boolean>() : variables;
}
