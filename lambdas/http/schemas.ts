import * as z from 'zod';
import type { AnyRoute } from './route.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'apiUrl'>();
const open = { method: 'GET', access: 'open', response: z.looseObject({}) } as const;
let document: object | undefined;

/** The document describes these routes too, so it asks for the whole table only when it is first read. */
export const schemaRoutes = (allRoutes: () => AnyRoute[]) => [
  route({
    ...open,
    path: '/openapi.json',
    summary: 'Read this API as an OpenAPI 3.1 document',
    async handle({ apiUrl }): Promise<Record<string, unknown>> {
      const { describeApi } = await import('./openapi.ts');
      document ??= describeApi(allRoutes(), apiUrl);
      return { ...document };
    },
  }),
  route({
    ...open,
    path: '/event.schema.json',
    summary: "Read the JSON Schema of an event's `Detail`",
    handle: async () => (await import('./openapi.ts')).describeEvent(),
  }),
];
