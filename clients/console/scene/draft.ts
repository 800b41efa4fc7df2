import type { ChannelRoute } from '../../../lambdas/contract/chains.ts';
import type { SceneDefinition } from '../../../lambdas/contract/scenes.ts';
import type { Channel } from '../../../lambdas/contract/vocabulary.ts';
import { session } from '../session.ts';

export type TemplateDraft = Record<string, unknown>;
type TemplateSet = Partial<Record<Channel, TemplateDraft>>;

/** A scene while it is edited, when any template may be half written. Fields with no control pass through. */
export interface Draft extends Omit<SceneDefinition, 'channels' | 'templates' | 'locales'> {
  code: string;
  /** Of the saved scene that the edit began from. */
  version?: string;
  chains: ChannelRoute[][];
  templates: TemplateSet;
  locales: Record<string, TemplateSet>;
}

export interface Editing {
  draft: Draft;
  change(fields: Partial<Draft>): void;
}

export type SavedScene = SceneDefinition & { code: string; version: string; shared: boolean; updatedAt: string };

export const BLANK: Draft = {
  code: '',
  lane: 'transactional',
  category: 'general',
  chains: [[{ channel: 'in_app' }]],
  templates: {},
  locales: {},
};

export function draftOf({
  shared: _shared,
  updatedAt: _updatedAt,
  channels,
  locales = {},
  ...rest
}: SavedScene): Draft {
  const chains = channels.map((chain) =>
    [chain].flat().map((each) => (typeof each === 'string' ? { channel: each } : each)),
  );
  return { ...rest, chains, locales };
}

/** An empty value in one of these maps is a value. */
const KEPT_AS_TYPED = ['variables', 'data'];

/** Leaves out what was never filled in or was emptied, which the API would take for a value. */
function filled(value: unknown): unknown {
  if (value === '') return undefined;
  if (typeof value !== 'object') return value;
  const entries = Object.entries(value ?? {})
    .map(([name, inner]) => [
      name,
      KEPT_AS_TYPED.includes(name) && inner && Object.keys(inner).length ? inner : filled(inner),
    ])
    .filter(([, inner]) => inner !== undefined);
  if (!entries.length) return undefined;
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

export function definitionOf({ code: _code, version: _version, chains, ...rest }: Draft) {
  const plain = (route: ChannelRoute) => (Object.keys(filled(route) ?? {}).length === 1 ? route.channel : route);
  const channels = chains.map((chain) => (chain.length === 1 ? plain(chain[0] as ChannelRoute) : chain.map(plain)));
  return { templates: {}, ...(filled(rest) as object), channels };
}

export const channelsOf = ({ chains }: Draft) => chains.flat().map(({ channel }) => channel);

/** The empty locale stands for the default templates. */
export const templateOf = (draft: Draft, locale: string, channel: Channel) =>
  filled((locale ? draft.locales[locale] : draft.templates)?.[channel]) as TemplateDraft | undefined;

/** A value for each variable that the templates print, so that the preview has something to show at once. */
export function sampleData(draft: Draft): Record<string, unknown> {
  const sample: Record<string, unknown> = Object.create(null);
  const source = JSON.stringify([draft.templates, draft.locales]);
  for (const [, path = ''] of source.matchAll(/(?:\{\{-?|\$\{)\s*([\p{L}_][\p{L}\p{N}_.]*)/gu)) {
    const steps = path.split('.');
    if (['user', 'unsubscribeUrl', 'preferencesUrl', 'forloop'].includes(steps[0] ?? '')) continue;
    let holder = sample;
    for (const step of steps.slice(0, -1)) {
      if (typeof holder[step] !== 'object') holder[step] = Object.create(null);
      holder = holder[step] as typeof sample;
    }
    holder[steps.at(-1) ?? ''] ??= `[${path}]`;
  }
  return sample;
}

/** Edits outlive a visit to another view, and the browser asks before the tab is closed on them. */
const unsaved = new Map<string, Draft>();
const keyOf = (code: string) => `${session?.tenant} ${code}`;
addEventListener('beforeunload', (event) => unsaved.size && event.preventDefault());

export const findUnsaved = (code: string) => unsaved.get(keyOf(code));

export function keepUnsaved(code: string, draft?: Draft): void {
  if (draft) unsaved.set(keyOf(code), draft);
  else unsaved.delete(keyOf(code));
}
