import type { TemplateField } from '../channels/descriptor.ts';
import { isSafeLink } from '../contract/fields.ts';
import type { Message } from '../contract/messages.ts';
import type { SceneDefinition } from '../contract/scenes.ts';
import type { Templates } from '../contract/templates.ts';
import type { Channel } from '../contract/vocabulary.ts';
import { descriptorOf, isOutsideChannel } from '../contract/vocabulary.ts';
import { localeFor } from '../directory/locales.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { Problem } from '../platform/problem.ts';
import { parse, render, scopeOf, type TemplateScope } from './liquid.ts';

type Rendered<C extends Channel> = NonNullable<Templates[C]>;
export type TemplateUser = Pick<User, 'id' | 'locale' | 'attributes'>;
export type Compose = <C extends Channel>(channel: C, user: TemplateUser) => Rendered<C>;

/** For all the rendering that one request needs. */
const TIME_LIMIT_MS = 2000;
/** In characters. */
const LINE_LIMIT = 2048;

const LONE_VARIABLE = /^\s*(\{\{[^{}]*\}\}|\$\{[^{}]*\})\s*$/;

type FieldRules = Partial<Pick<TemplateField, 'format' | 'max' | 'maxRendered'>>;

const INBOX_RULES: Record<string, FieldRules> = {
  body: { maxRendered: 32_000 },
  contentType: { format: 'literal' },
  link: { format: 'link' },
};

/** `path` leads from a scene to one of its sources, as in `locales.de.email.html`. */
function rulesOf(path: string[]): FieldRules {
  const [channel, field = '', ...inner] = path.slice(path[0] === 'locales' ? 2 : 1) as [Channel, ...string[]];
  // The inbox's buttons have links too. In the other channels, what lies deeper is a map with the author's own keys.
  return (isOutsideChannel(channel) ? descriptorOf(channel).template[field] : INBOX_RULES[inner.at(-1) ?? field]) ?? {};
}

const formatOf = (path: string[]) => (rulesOf(path).format === 'html' ? 'html' : 'text');

/** `value` with each of its Liquid sources replaced. */
function mapSources(value: unknown, path: string[], each: (source: string, path: string[]) => unknown): unknown {
  if (typeof value === 'string') return rulesOf(path).format === 'literal' ? value : each(value, path);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(
    ([name, inner]) => [name, mapSources(inner, [...path, name], each)] as const,
  );
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

export function checkTemplates({ templates, locales }: Pick<SceneDefinition, 'templates' | 'locales'>): void {
  mapSources({ templates, locales }, [], (source, path) => parse(path.join('.'), source, formatOf(path)));
}

/**
 * Renders one message's channels. `data` is JSON, and wins over `given` and `user`. A template that does
 * not mention `user` is rendered once for each locale, however many recipients there are.
 */
export function composer(
  scene: Pick<SceneDefinition, 'templates' | 'locales'>,
  tenant: Tenant,
  data: string,
  given: { bizId?: string; unsubscribeUrl?: string } = {},
): Compose {
  const scope = { ...scopeOf(JSON.stringify({ unsubscribeUrl: '', ...given })), ...scopeOf(data) };
  const common = new Map<object, unknown>();
  let timeLeft = TIME_LIMIT_MS;

  return <C extends Channel>(channel: C, user: TemplateUser) => {
    const translated = Object.keys(scene.locales ?? {}).filter((tag) => scene.locales?.[tag]?.[channel]);
    const locale = localeFor(translated, tenant, user);
    const template = (locale ? scene.locales?.[locale] : scene.templates)?.[channel];
    if (!template) throw new Problem('refused', 'render_failed', `templates.${channel}: the scene has none`);
    if (common.has(template)) return common.get(template) as Rendered<C>;

    const { id, attributes = {} } = user;
    const personal = { user: scopeOf(JSON.stringify({ id, locale: user.locale, attributes })), ...scope };
    let mentionsUser = false;
    const rendered = mapSources(
      template,
      locale ? ['locales', locale, channel] : ['templates', channel],
      (source, path) => {
        mentionsUser ||= /\buser\b/.test(source);
        const started = performance.now();
        const text = renderField(source, path, personal, timeLeft);
        timeLeft -= performance.now() - started;
        return text;
      },
    );
    if (!mentionsUser) common.set(template, rendered);
    return rendered as Rendered<C>;
  };
}

function renderField(source: string, path: string[], scope: TemplateScope, milliseconds: number): string | undefined {
  const field = path.join('.');
  const { format, max, maxRendered } = rulesOf(path);
  const optional = format === 'link';
  let text: string;
  try {
    text = render(field, source, formatOf(path), scope, milliseconds);
  } catch (error) {
    // A link that is one variable and nothing else is left out when that variable is.
    const absent = error instanceof Problem && error.code === 'missing_variable';
    if (optional && absent && LONE_VARIABLE.test(source)) return undefined;
    throw error;
  }
  const limit = maxRendered ?? Math.max(LINE_LIMIT, typeof max === 'number' ? max : 0);
  if (text.length > limit)
    throw new Problem('refused', 'render_failed', `${field}: comes to more than ${limit} characters`);
  if (optional && !isSafeLink(text)) throw new Problem('refused', 'render_failed', `${field}: comes to an unsafe link`);
  return optional ? text.trim() || undefined : text.toWellFormed();
}

/** The fields of a message that a digest keeps for each of its events. */
export type DigestFields = Pick<Message, 'bizId' | 'title' | 'body' | 'link' | 'extra'>;

/** One event as a digest's templates see it: its data, over the message's own fields. */
export const digestEvent = (data: string, { bizId, title, body, link, extra }: DigestFields): string =>
  JSON.stringify({ bizId, title, body, link, extra, ...JSON.parse(data) });

/** What a digest's templates see: the latest event's data, with `events` and `count`. */
export const digestData = (events: string[], count = events.length): string =>
  JSON.stringify({
    ...JSON.parse(events.at(-1) ?? '{}'),
    events: events.map((data) => JSON.parse(data)),
    count,
  });

/** For one event. A digest scene sees it as a digest of one. */
export const eventComposer = (
  scene: Pick<SceneDefinition, 'templates' | 'locales' | 'digest'>,
  tenant: Tenant,
  data: string,
  { unsubscribeUrl, ...message }: DigestFields & { unsubscribeUrl?: string },
): Compose =>
  composer(scene, tenant, scene.digest ? digestData([digestEvent(data, message)]) : data, {
    bizId: message.bizId,
    unsubscribeUrl: unsubscribeUrl ?? '',
  });
