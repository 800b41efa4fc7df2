// Layouts and partials. Each is known by a reference such as `layout/default` or `partial/footer`.
import { DEFAULT_LAYOUT, type Layout, type PartialTemplate } from '../contract/parts.ts';
import type { Settings } from '../directory/tenants.ts';
import { Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { BUILT_IN_LAYOUT } from './built-in-layout.ts';
import { type CatalogEntry, entriesOf } from './entries.ts';
import { allTemplates, mapSources, rulesOf, type SceneTemplates } from './fields.ts';
import { parse } from './liquid/engine.ts';
import { versionLoader } from './versions.ts';

export type PartKind = 'layout' | 'partial';
export type Part = Layout | PartialTemplate;
export type PartsByReference = Record<string, Part>;
export type PartIndex = Map<string, Pick<CatalogEntry, 'version' | 'uses'> & { updatedAt?: number }>;

export const PART_PREFIX = 'part#';
export const BUILT_IN = 'built-in';

export const referenceOf = (kind: PartKind, name: string) => `${kind}/${name}`;
export const describePart = (reference: string) => reference.replace('/', ' ');

export const draftsOf = (given: Partial<Record<`${PartKind}s`, PartsByReference>>): PartsByReference =>
  Object.fromEntries(
    (['layout', 'partial'] as const).flatMap((kind) =>
      Object.entries(given[`${kind}s`] ?? {}).map(([name, part]) => [referenceOf(kind, name), part]),
    ),
  );

export const layoutOf = ({ layout, markdown }: { layout?: string; markdown?: string }) =>
  layout ?? (markdown ? DEFAULT_LAYOUT : undefined);

const partialsIn = (place: string, source: string, isMarkdown?: boolean) =>
  [...parse(place, source, isMarkdown).partials].map((name) => referenceOf('partial', name));

/** Parses every template, so it throws for one that is not valid. */
export function partsUsedBy(scene: SceneTemplates): string[] {
  const used: string[] = [];
  for (const { template, path } of allTemplates(scene)) {
    mapSources(template, path, (source, at) =>
      used.push(...partialsIn(at.join('.'), source, rulesOf(at).format === 'markdown')),
    );
    const layout = layoutOf(template);
    if (layout) used.push(referenceOf('layout', layout));
  }
  return [...new Set(used)];
}

export const partsUsedByPart = (part: Part, place = ''): string[] => [
  ...new Set(Object.entries(part).flatMap(([field, source]) => partialsIn(place + field, source))),
];

export function indexOf(entries: CatalogEntry[]): PartIndex {
  const stored = entries.map((entry) => [entry.sk.slice(PART_PREFIX.length), entry] as const);
  return new Map<string, { version: string }>([
    [referenceOf('layout', DEFAULT_LAYOUT), { version: BUILT_IN }],
    ...stored,
  ]);
}

export const partIndexOf = async (main: Table, settings: Settings) =>
  indexOf(await entriesOf(main, settings, PART_PREFIX));

/** These parts, and all that they use in turn. */
export function reachedFrom(uses: string[], index: PartIndex): Set<string> {
  const reached = new Set(uses);
  for (const reference of reached) for (const inner of index.get(reference)?.uses ?? []) reached.add(inner);
  return reached;
}

export function pinsFor(uses: string[], index: PartIndex): Record<string, string> {
  const pins = [...reachedFrom(uses, index)].sort().map((reference) => {
    const [kind, ...name] = reference.split('/');
    const version = index.get(reference)?.version;
    if (version) return [reference, version];
    throw new Problem(
      'refused',
      `unknown_${kind}`,
      `There is no ${kind} ${JSON.stringify(name.join('/').slice(0, 80))}.`,
    );
  });
  return Object.fromEntries(pins);
}

const loadStored = versionLoader(({ part = '{}' }): Part => JSON.parse(part));

export const loadPart = async (main: Table, tenant: string, version: string): Promise<Part> =>
  version === BUILT_IN ? BUILT_IN_LAYOUT : loadStored(main, tenant, version);

export async function loadParts(main: Table, tenant: string, pins: Record<string, string>): Promise<PartsByReference> {
  const loading = Object.entries(pins).map(async ([reference, version]) => [
    reference,
    await loadPart(main, tenant, version),
  ]);
  return Object.fromEntries(await Promise.all(loading));
}

/** The parts that `uses` leads to as they are now, except where `drafts` has one that is not saved. */
export async function currentParts(main: Table, settings: Settings, uses: string[], drafts: PartsByReference = {}) {
  if (!uses.length) return {};
  const index = await partIndexOf(main, settings);
  for (const [reference, part] of Object.entries(drafts)) {
    index.set(reference, {
      // Any version will do that needs no read, since the draft takes its place.
      version: BUILT_IN,
      // Parsed only if it is reached, so that a fault in another draft stops nothing.
      get uses() {
        return partsUsedByPart(part, `${describePart(reference)}: `);
      },
    });
  }
  return { ...(await loadParts(main, settings.tenant.id, pinsFor(uses, index))), ...drafts };
}
