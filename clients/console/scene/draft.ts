import type { ChannelRoute } from '../../../lambdas/contract/chains.ts';
import type { SceneDefinition } from '../../../lambdas/contract/scenes.ts';
import {
  CHANNELS,
  type Channel,
  descriptorOf,
  isOutsideChannel,
  type TemplateField,
} from '../../../lambdas/contract/vocabulary.ts';
import { parseExactly, writeExactly } from '../editing/exact-json.ts';
import { type FieldFaults, inField } from '../editing/faults.ts';
import { readObject } from '../parts/fields.tsx';
import { readLocale } from '../words/locales.ts';
import { t } from '../words/translate.ts';

/** `writtenIn` is the editor's own: it names the body that counts, while the other is kept in case the author returns. */
export type TemplateDraft = Record<string, unknown> & { writtenIn?: string };
type TemplateSet = Partial<Record<Channel, TemplateDraft>>;

/** A scene while it is edited, when any part may be half written. Fields with no control pass through. */
export interface Draft extends Omit<SceneDefinition, 'channels' | 'templates' | 'locales' | 'example' | 'schema'> {
  chains: ChannelRoute[][];
  /** Channels that the scene was saved with templates for, but does not send on. */
  spare: Channel[];
  templates: TemplateSet;
  locales: Record<string, TemplateSet>;
  /** JSON as it is typed. */
  example?: string;
  schema?: string;
}

export interface Editing {
  draft: Draft;
  change(fields: Partial<Draft>): void;
  faults: FieldFaults;
}

interface SceneRecord {
  code: string;
  version: string;
  shared: boolean;
  updatedAt: string;
  newVariables?: string[];
}
export type SavedScene = SceneDefinition & SceneRecord;

export const BLANK: Draft = {
  lane: 'transactional',
  category: 'general',
  chains: [[{ channel: 'in_app' }]],
  spare: [],
  templates: {},
  locales: {},
};

const routed = ({ chains }: Pick<Draft, 'chains'>) => chains.flat().map(({ channel }) => channel);

/** Those that have a tab, and whose templates are saved. */
export const channelsOf = (draft: Draft) => [...new Set([...routed(draft), ...draft.spare])];

const written = ({ templates, locales }: Pick<Draft, 'templates' | 'locales'>) =>
  CHANNELS.filter((channel) => [templates, ...Object.values(locales)].some((set) => cleaned(channel, set[channel])));

export const droppedChannels = (draft: Draft) => written(draft).filter((each) => !channelsOf(draft).includes(each));

export const withChains = ({ spare }: Draft, chains: Draft['chains']) => ({
  chains,
  spare: spare.filter((channel) => !routed({ chains }).includes(channel)),
});

export function draftOf(scene: SceneDefinition & Partial<SceneRecord>): Draft {
  const { code, version, shared, updatedAt, newVariables, channels, locales = {}, example, schema, ...rest } = scene;
  const chains = channels.map((chain) =>
    [chain].flat().map((each) => (typeof each === 'string' ? { channel: each } : each)),
  );
  const spare = written({ ...rest, locales }).filter((channel) => !routed({ chains }).includes(channel));
  const typed = { example: example && writeExactly(example, 2), schema: schema && writeExactly(schema, 2) };
  return { ...rest, chains, spare, locales, ...typed };
}

export const fieldsOf = (channel: Channel): [name: string, field: TemplateField][] =>
  isOutsideChannel(channel) ? Object.entries(descriptorOf(channel).template) : [];

/** The fields of which a template has one at most, with Markdown first. */
export const bodiesOf = (channel: Channel) =>
  ['markdown', 'html'].flatMap((wanted) => fieldsOf(channel).filter(([, { format }]) => format === wanted));

export const chosenBody = (channel: Channel, template: TemplateDraft = {}) =>
  template.writtenIn ?? bodiesOf(channel).find(([name]) => template[name])?.[0];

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

function cleaned(channel: Channel, template: TemplateDraft = {}) {
  const unchosen = bodiesOf(channel).filter(([name]) => name !== chosenBody(channel, template));
  const left = Object.fromEntries(unchosen.map(([name]) => [name, undefined]));
  return filled({ ...template, ...left, writtenIn: undefined }) as TemplateDraft | undefined;
}

/** As it would be saved. The empty locale stands for the default templates. */
export const templateOf = (draft: Draft, locale: string, channel: Channel) =>
  cleaned(channel, (locale ? draft.locales[locale] : draft.templates)?.[channel]);

export const readExample = (typed: string) => readObject(t('Sample data'), typed, parseExactly);

const ifTyped = <T>(path: string, typed: string | undefined, read: (typed: string) => T) =>
  typed?.trim() ? inField(path, () => read(typed)) : undefined;

export const schemaOf = ({ schema }: Draft) =>
  ifTyped('schema', schema, (typed) => readObject(t('Schema'), typed, parseExactly));
export const digestOf = ({ digest }: Draft) => filled(digest);

export function templatesOf(draft: Draft) {
  const setOf = (locale: string) =>
    Object.fromEntries(
      channelsOf(draft)
        .map((channel) => [channel, templateOf(draft, locale, channel)] as const)
        .filter(([, template]) => template),
    );
  const locales = Object.keys(draft.locales)
    .map((locale) => [locale, setOf(locale)] as const)
    .filter(([, set]) => Object.keys(set).length);
  return { templates: setOf(''), locales: locales.length ? Object.fromEntries(locales) : undefined };
}

export function definitionOf(draft: Draft) {
  const { chains, spare, trigger, cancels, secrets, ...rest } = draft;
  const plain = (route: ChannelRoute) => (Object.keys(filled(route) ?? {}).length === 1 ? route.channel : route);
  return {
    ...rest,
    ...templatesOf(draft),
    channels: chains.map((chain) => (chain.length === 1 ? plain(chain[0] as ChannelRoute) : chain.map(plain))),
    trigger: filled(trigger),
    cancels: filled(cancels),
    secrets: filled(secrets),
    digest: digestOf(draft),
    locale: ifTyped('locale', draft.locale, readLocale),
    example: ifTyped('example', draft.example, readExample),
    schema: schemaOf(draft),
  };
}
