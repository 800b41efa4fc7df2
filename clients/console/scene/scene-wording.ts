// How a scene's fields read in a list of changes.
import type { ChannelRoute } from '../../../lambdas/contract/chains.ts';
import { CHANNELS, type Channel } from '../../../lambdas/contract/vocabulary.ts';
import type { FieldWording } from '../editing/changes.tsx';
import { channelWords, type Term, term } from '../words/terms.ts';
import { type PlainPhrase, t } from '../words/translate.ts';
import { fieldsOf } from './draft.ts';

const SETTINGS = new Map<string, PlainPhrase>(
  Object.entries({
    lane: 'Lane',
    category: 'Category',
    critical: 'Critical',
    priority: 'Priority',
    chains: 'Channels',
    spare: 'Channels that are not sent on',
    templates: 'Templates',
    locales: 'Translations',
    locale: 'Language of the default templates',
    example: 'Sample data',
    schema: 'Schema',
    cancels: 'Scenes that it cancels',
    userLimit: 'Limit per user, a minute',
    secrets: 'Secrets in the data',
    retries: 'Retries',
    'trigger.event': 'Another event that starts it',
    'trigger.to': 'Path to the recipients in the data',
    'trigger.tenant': 'Path to their tenant in the data',
    digest: 'Digest',
    'digest.windowSeconds': 'Digest window, in seconds',
    'digest.dailyAt': 'Or a daily digest at',
    'digest.key': 'Path to group digests by',
  } as const),
);

const TEMPLATE_FIELDS = new Map<string, PlainPhrase>(
  Object.entries({
    title: 'Title',
    body: 'Body',
    link: 'Link',
    contentType: 'Format',
    actions: 'Buttons',
    writtenIn: 'Write the body in',
  } as const),
);

function fieldLabel(channel: Channel, field: string): string {
  const label = fieldsOf(channel).find(([name]) => name === field)?.[1].label ?? TEMPLATE_FIELDS.get(field);
  return label ? channelWords(label) : field;
}

function labelOf(path: string[]): string {
  const setting = SETTINGS.get(path.join('.'));
  if (setting) return t(setting);
  const locale = path[0] === 'locales' ? path[1] : undefined;
  const [name, field, ...inner] = path.slice(locale ? 2 : 1);
  const channel = CHANNELS.find((each) => each === name);
  if (!channel) return locale ?? path.join('.');
  return [locale, term(channel), field && fieldLabel(channel, field), ...inner].filter(Boolean).join(' · ');
}

function routeText({ channel, ...options }: ChannelRoute): string {
  const set = Object.entries(options).filter(([, value]) => value !== undefined);
  return term(channel) + (set.length ? ` (${set.map((option) => option.join(': ')).join(', ')})` : '');
}

function textOf([name, ...deeper]: string[], value: unknown): string | undefined {
  if (deeper.length) return undefined;
  if (name === 'lane' || name === 'priority') return term(value as Term);
  if (name === 'spare') return (value as Channel[]).map(term).join('\n');
  if (name !== 'chains') return undefined;
  return (value as ChannelRoute[][]).map((chain) => chain.map(routeText).join(` ${t('or else')} `)).join('\n');
}

export const SCENE_WORDING: FieldWording = { labelOf, textOf };
