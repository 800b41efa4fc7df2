import * as z from 'zod';
import { pageOf, paging, slug } from '../contract/fields.ts';
import { CheckWith } from '../contract/operations.ts';
import {
  Layout,
  LayoutView,
  PartialTemplate,
  PartialView,
  PartSummary,
  SavedLayout,
  SavedPartial,
} from '../contract/parts.ts';
import { checkPart, checkPartRemoval } from '../intake/check-part.ts';
import { notFound } from '../platform/problem.ts';
import { iso } from '../platform/time.ts';
import { requireExpected } from '../scenes/entries.ts';
import { BUILT_IN, loadPart, type Part, type PartKind, partIndexOf, referenceOf } from '../scenes/parts.ts';
import { deletePart, findOwnPart, savePart } from '../scenes/save-part.ts';
import { isShared } from '../scenes/versions.ts';
import { pageIn } from './pages.ts';
import { routesUsing } from './route.ts';
import { savingBy } from './saving.ts';

const route = routesUsing<'main'>();
const params = z.object({ name: slug });
const checking = { checkWith: CheckWith.optional() };

function summarize(name: string, { version, updatedAt }: { version: string; updatedAt?: number }) {
  const builtIn = version === BUILT_IN;
  return { name, version, shared: builtIn || isShared(version), builtIn, updatedAt: iso(updatedAt) };
}

function routesFor(
  kind: PartKind,
  body: z.ZodType<Part & { checkWith?: CheckWith }>,
  view: z.ZodType,
  saved: z.ZodType,
) {
  const one = { path: `/v1/${kind}s/{name}`, shared: true, versioned: true, params } as const;
  return [
    route({
      ...one,
      method: 'PUT',
      summary: `Save a ${kind}, once the scenes that use it have rendered with it`,
      access: 'admin',
      body,
      response: saved,
      async handle({ main }, { caller, params: { name }, body: { checkWith, ...body }, request }) {
        const checked = await checkPart(main, caller, referenceOf(kind, name), body, checkWith);
        const entry = await savePart(main, caller, referenceOf(kind, name), body, savingBy(caller, request));
        return { ...summarize(name, entry), ...body, ...checked };
      },
    }),
    route({
      method: 'GET',
      path: `/v1/${kind}s`,
      summary: `List ${kind}s`,
      access: 'read',
      shared: true,
      query: z.strictObject(paging),
      response: pageOf(PartSummary),
      async handle({ main }, { caller, query }) {
        const prefix = referenceOf(kind, '');
        const all = [...(await partIndexOf(main, caller))].flatMap(([reference, entry]) =>
          reference.startsWith(prefix) ? summarize(reference.slice(prefix.length), entry) : [],
        );
        return pageIn(all, `${kind}s#${caller.tenant.id}`, ({ name }) => name, query);
      },
    }),
    route({
      ...one,
      method: 'GET',
      summary: `Read a ${kind}`,
      access: 'read',
      response: view,
      async handle({ main }, { caller, params: { name } }) {
        const entry = (await partIndexOf(main, caller)).get(referenceOf(kind, name));
        if (!entry) throw notFound(kind);
        return { ...summarize(name, entry), ...(await loadPart(main, caller.tenant.id, entry.version)) };
      },
    }),
    route({
      ...one,
      method: 'DELETE',
      summary: `Delete a ${kind} that nothing would miss`,
      access: 'admin',
      async handle({ main }, { caller, params: { name }, request }) {
        const reference = referenceOf(kind, name);
        const own = await findOwnPart(main, caller.tenant.id, reference);
        if (own) {
          requireExpected(savingBy(caller, request), own.version);
          await checkPartRemoval(main, caller, reference);
        }
        await deletePart(main, caller.tenant.id, reference);
      },
    }),
  ];
}

export const partRoutes = [
  ...routesFor('layout', Layout.extend(checking), LayoutView, SavedLayout),
  ...routesFor('partial', PartialTemplate.extend(checking), PartialView, SavedPartial),
];
