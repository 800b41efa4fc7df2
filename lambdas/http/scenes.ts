import * as z from 'zod';
import { pageOf, paging, slug } from '../contract/fields.ts';
import { Preview, PreviewRequest } from '../contract/operations.ts';
import { SceneDefinition, SceneSummary, SceneView } from '../contract/scenes.ts';
import { previewScene } from '../intake/preview.ts';
import { notFound } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { catalogOf, deleteScene, isShared, loadScene, type SceneEntry, saveScene } from '../scenes/catalog.ts';
import { pageIn } from './pages.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main'>();
const params = z.object({ code: slug });

function summarize({ code, version, lane, category, channels, updatedAt }: SceneEntry) {
  return { code, version, lane, category, channels, shared: isShared(version), updatedAt: iso(updatedAt) };
}

const describe = async (main: Table, tenant: string, entry: SceneEntry) => ({
  ...summarize(entry),
  ...(await loadScene(main, tenant, entry.version)),
});

export const sceneRoutes = [
  route({
    method: 'PUT',
    path: '/v1/scenes/{code}',
    summary: 'Check and save a scene',
    access: 'admin',
    shared: true,
    params,
    body: SceneDefinition,
    response: SceneView,
    handle: async ({ main }, { caller: { tenant }, params, body }) =>
      describe(main, tenant.id, await saveScene(main, tenant.id, params.code, body)),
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
    params,
    response: SceneView,
    async handle({ main }, { caller, params }) {
      const entry = (await catalogOf(main, caller)).find(({ code }) => code === params.code);
      if (!entry) throw notFound('scene');
      return describe(main, caller.tenant.id, entry);
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/scenes/{code}',
    summary: 'Delete a scene. Notifications already accepted are still sent.',
    access: 'admin',
    shared: true,
    params,
    handle: ({ main }, { caller, params }) => deleteScene(main, caller.tenant.id, params.code),
  }),
  route({
    method: 'POST',
    path: '/v1/scenes/preview',
    summary: 'Render a scene without saving or sending it',
    access: 'read',
    shared: true,
    body: PreviewRequest,
    response: Preview,
    handle: ({ main }, { caller, body }) => previewScene(main, caller.tenant, body),
  }),
];
