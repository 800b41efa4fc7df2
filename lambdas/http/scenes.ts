import * as z from 'zod';
import { pageOf, paging, slug, text } from '../contract/fields.ts';
import { Preview, PreviewRequest } from '../contract/operations.ts';
import {
  RestoreRequest,
  SavedScene,
  SceneDefinition,
  SceneDiff,
  SceneSummary,
  SceneVariables,
  SceneVersion,
  SceneView,
} from '../contract/scenes.ts';
import { checkScene, variablesOfEntry } from '../intake/check-scene.ts';
import { previewScene } from '../intake/preview.ts';
import { notFound } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { iso, sortable } from '../platform/time.ts';
import { catalogOf, definitionOf, findEntry, loadScene, type SceneEntry } from '../scenes/catalog.ts';
import { historyOf, type SavedVersion } from '../scenes/history.ts';
import { deleteScene, saveScene } from '../scenes/save-scene.ts';
import { sceneAsText } from '../scenes/scene-text.ts';
import { newlyRequired } from '../scenes/variables.ts';
import { isShared } from '../scenes/versions.ts';
import { pageIn } from './pages.ts';
import { routesUsing, type Server } from './route.ts';
import { savingBy } from './saving.ts';

const route = routesUsing<'main'>();
const params = z.object({ code: slug });
const version = text(64).min(1);

function summarize({ code, version, lane, category, channels, updatedAt }: SceneEntry) {
  return { code, version, lane, category, channels, shared: isShared(version), updatedAt: iso(updatedAt) };
}

const describe = async (main: Table, tenant: string, entry: SceneEntry) => ({
  ...summarize(entry),
  ...definitionOf(await loadScene(main, tenant, entry.version)),
});

async function requireEntry(main: Table, caller: Server, code: string): Promise<SceneEntry> {
  const entry = await findEntry(main, caller, code);
  if (!entry) throw notFound('scene');
  return entry;
}

async function save(main: Table, caller: Server, code: string, definition: SceneDefinition, request: Request) {
  const needed = await checkScene(main, caller, definition);
  const live = await findEntry(main, caller, code);
  const newVariables = newlyRequired(needed, live && (await variablesOfEntry(main, caller, live)));
  const entry = await saveScene(main, caller, code, definition, savingBy(caller, request));
  return { ...(await describe(main, caller.tenant.id, entry)), newVariables };
}

async function loadVersion(main: Table, caller: Server, history: SavedVersion[], wanted: string | undefined) {
  const found = history.find((each) => each.version === wanted);
  if (!found) throw notFound('version of this scene');
  return definitionOf(await loadScene(main, caller.tenant.id, found.version));
}

/** Past this many changed lines, a diff shows the whole of both. */
const MAX_EDITS = 3000;

export const sceneRoutes = [
  route({
    method: 'PUT',
    path: '/v1/scenes/{code}',
    summary: 'Check and save a scene',
    access: 'admin',
    shared: true,
    versioned: true,
    params,
    body: SceneDefinition,
    response: SavedScene,
    handle: ({ main }, { caller, params, body, request }) => save(main, caller, params.code, body, request),
  }),
  route({
    method: 'GET',
    path: '/v1/scenes',
    summary: 'List scenes',
    access: 'read',
    shared: true,
    query: z.strictObject(paging),
    response: pageOf(SceneSummary),
    async handle({ main }, { caller, query }) {
      const page = pageIn(await catalogOf(main, caller), `scenes#${caller.tenant.id}`, ({ code }) => code, query);
      return { ...page, items: page.items.map(summarize) };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/scenes/{code}',
    summary: 'Read a scene',
    access: 'read',
    shared: true,
    versioned: true,
    params,
    response: SceneView,
    handle: async ({ main }, { caller, params }) =>
      describe(main, caller.tenant.id, await requireEntry(main, caller, params.code)),
  }),
  route({
    method: 'DELETE',
    path: '/v1/scenes/{code}',
    summary: 'Delete a scene. Notifications already accepted are still sent.',
    access: 'admin',
    shared: true,
    versioned: true,
    params,
    handle: ({ main }, { caller, params, request }) =>
      deleteScene(main, caller.tenant.id, params.code, savingBy(caller, request)),
  }),
  route({
    method: 'GET',
    path: '/v1/scenes/{code}/variables',
    summary: "List what a scene's templates read from a message's data",
    access: 'read',
    shared: true,
    params,
    response: SceneVariables,
    async handle({ main }, { caller, params }) {
      const variables = await variablesOfEntry(main, caller, await requireEntry(main, caller, params.code));
      return { items: [...variables].map(([path, required]) => ({ path, required })) };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/scenes/{code}/versions',
    summary: "List a scene's versions, latest first",
    access: 'read',
    shared: true,
    params,
    query: z.strictObject(paging),
    response: pageOf(SceneVersion),
    async handle({ main }, { caller, params, query }) {
      const history = await historyOf(main, caller, params.code);
      if (!history.length) throw notFound('scene');
      // The current one leads, even if it is the operator's and older than an override that has been deleted.
      const positionOf = (each: SavedVersion) => (each === history[0] ? '!' : sortable(1e14 - each.updatedAt));
      const page = pageIn(history, `versions#${caller.tenant.id}#${params.code}`, positionOf, query);
      const items = page.items.map(({ version, updatedAt, actor }) => ({
        version,
        at: iso(updatedAt),
        actor: actor ?? 'unknown',
      }));
      return { ...page, items };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/scenes/{code}/versions/{version}',
    summary: 'Read one version of a scene',
    access: 'read',
    shared: true,
    params: params.extend({ version }),
    response: SceneDefinition,
    handle: async ({ main }, { caller, params }) =>
      loadVersion(main, caller, await historyOf(main, caller, params.code), params.version),
  }),
  route({
    method: 'GET',
    path: '/v1/scenes/{code}/diff',
    summary: 'Compare two versions of a scene',
    access: 'read',
    shared: true,
    params,
    query: z.strictObject({
      from: version.optional().describe('By default, the one before `to`.'),
      to: version.optional().describe('By default, the current one.'),
    }),
    response: SceneDiff,
    async handle({ main }, { caller, params, query }) {
      const history = await historyOf(main, caller, params.code);
      const to = query.to ?? history[0]?.version ?? '';
      const from = query.from ?? history[history.findIndex((each) => each.version === to) + 1]?.version ?? to;
      const textOf = async (wanted: string) => sceneAsText(await loadVersion(main, caller, history, wanted));
      const [before, after, { createTwoFilesPatch }] = await Promise.all([textOf(from), textOf(to), import('diff')]);
      const patch = createTwoFilesPatch(from, to, before, after, undefined, undefined, { maxEditLength: MAX_EDITS });
      const whole = () => `--- ${from}\n+++ ${to}\n${before.replace(/^(?=.)/gm, '-')}${after.replace(/^(?=.)/gm, '+')}`;
      return { from, to, diff: patch?.replace(/^=+\n/, '') ?? whole() };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/scenes/{code}/restore',
    summary: 'Check an earlier version of a scene, and save it again',
    access: 'admin',
    shared: true,
    versioned: true,
    params,
    body: RestoreRequest,
    response: SavedScene,
    async handle({ main }, { caller, params: { code }, body, request }) {
      const definition = await loadVersion(main, caller, await historyOf(main, caller, code), body.version);
      return save(main, caller, code, definition, request);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/scenes/preview',
    summary: 'Render a scene without saving or sending it',
    access: 'read',
    shared: true,
    body: PreviewRequest,
    response: Preview,
    handle: ({ main }, { caller, body }) => previewScene(main, caller, body),
  }),
];
