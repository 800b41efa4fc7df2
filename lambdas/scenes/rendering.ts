import { LRUCache } from 'lru-cache';
import type { Layout, PartialTemplate } from '../contract/parts.ts';
import type { Channel, ContentType } from '../contract/vocabulary.ts';
import { assumedLocale, isWrittenAlike, localeFor } from '../directory/locales.ts';
import { BY_WALL_CLOCK } from '../platform/cache.ts';
import { Problem } from '../platform/problem.ts';
import { MINUTE } from '../platform/time.ts';
import { fillJson } from './escaping/json.ts';
import { fillMarkdown } from './escaping/markdown.ts';
import type { Slot } from './escaping/markup.ts';
import { fillText, fillUrl } from './escaping/url.ts';
import { explain } from './explain.ts';
import { isOptionalLink, mapSources, rulesOf, templateIn, templatePath } from './fields.ts';
import type { FieldRender } from './liquid/context.ts';
import { parse, run } from './liquid/engine.ts';
import { TimeLimitPassed } from './liquid/faults.ts';
import { MemoryBudget, withWatchdog } from './liquid/limits.ts';
import type { TemplateScope } from './liquid/values.ts';
import { referenceOf } from './parts.ts';
import { type MessageToRender, type RecipientLinks, Scopes, type TemplateUser } from './scope.ts';

/** For one channel of one recipient's message. */
export const TIME_LIMIT_MS = 2000;
/** Once a scene has run out of time, its next messages get less, or a batch of them would hold up other tenants. */
const SHORT_TIME_LIMIT_MS = 250;
const ranLong = new LRUCache<string, true>({ max: 1000, ttl: 5 * MINUTE, ...BY_WALL_CLOCK });

/** In characters. */
const LINE_LIMIT = 2048;
/** Plain text that may have a value inside a web address. */
const MAY_HAVE_URL = /:\/\/|\}[/?]\S|\brender\b/;

const FILLS = { text: fillText, link: fillUrl, markdown: fillMarkdown, json: fillJson };

export function translationFor(
  { scene, settings }: Pick<MessageToRender, 'scene' | 'settings'>,
  channel: Channel,
  user: TemplateUser,
) {
  const tags = Object.keys(scene.locales ?? {});
  const base = scene.locale ?? assumedLocale(settings.tenant, tags);
  const translated = tags.filter((tag) => scene.locales?.[tag]?.[channel]);
  const locale = localeFor(translated, settings.tenant, user, base ?? null);
  return { locale, language: locale ?? base ?? 'en' };
}

/** One channel's template, being rendered for one recipient. */
export class Rendering {
  readonly message: MessageToRender;
  readonly scopes: Scopes;
  /** As it is written. */
  readonly template: Record<string, unknown>;
  readonly language: string;
  /** The values of the markup that has been rendered. */
  readonly slots: Slot[] = [];
  readonly #path: string[];
  readonly #locale: string;
  readonly #name: string;
  #timeLeft: number;
  #render?: FieldRender;

  constructor(message: MessageToRender, channel: Channel, user: TemplateUser, links: RecipientLinks) {
    const { locale, language } = translationFor(message, channel, user);
    const template = templateIn(message.scene, channel, locale);
    if (!template) throw new Problem('refused', 'render_failed', `templates.${channel}: the scene has none`);
    this.message = message;
    this.scopes = new Scopes(message, user, links);
    this.template = template as Record<string, unknown>;
    this.language = language;
    this.#path = templatePath(channel, locale);
    this.#locale = user.locale ?? message.settings.tenant.locale ?? language;
    this.#name = `${message.settings.tenant.id}#${message.scene.version}`;
    this.#timeLeft = ranLong.has(this.#name) ? SHORT_TIME_LIMIT_MS : TIME_LIMIT_MS;
  }

  /** Renders every field. HTML and an email's Markdown stay markup, for the channel to finish. */
  fields(contentType?: ContentType): unknown {
    const bodyType = contentType ?? (this.template.contentType as ContentType | undefined);
    return mapSources(this.template, this.#path, (source, path) => {
      const field = path.slice(this.#path.length).join('.');
      const { format } = rulesOf(path);
      if (format === 'html' || format === 'markdown') return this.markup(field, source, format);
      try {
        const text = this.text(field, source, format === 'link' ? format : field === 'body' ? bodyType : 'text');
        return format === 'link' ? text.trim() || undefined : text;
      } catch (error) {
        if (error instanceof Problem && error.code === 'missing_variable' && isOptionalLink(source, path)) return;
        throw error;
      }
    });
  }

  markup(field: string, source: string, format: 'html' | 'markdown', layout?: LayoutScope): string {
    return this.#run(field, source, { slots: this.slots, isHtml: true }, (markup) => markup, format, layout);
  }

  text(field: string, source: string, format: keyof typeof FILLS = 'text', layout?: LayoutScope): string {
    const slots = format !== 'text' || MAY_HAVE_URL.test(source) ? [] : undefined;
    const finish = (markup: string) => (slots ? FILLS[format](markup, slots) : markup);
    return this.withinLength(field, this.#run(field, source, { slots, isHtml: false }, finish, 'text', layout));
  }

  withinLength(field: string, text: string): string {
    const { max, maxRendered } = rulesOf([...this.#path, ...field.split('.')]);
    const limit = maxRendered ?? Math.max(LINE_LIMIT, typeof max === 'number' ? max : 0);
    if (text.length <= limit) return text.toWellFormed();
    throw new Problem('refused', 'render_failed', `${this.placeOf(field)}: comes to more than ${limit} characters`);
  }

  layout = (name: string) => this.message.scene.parts?.[referenceOf('layout', name)] as Layout;
  placeOf = (field: string) => [...this.#path, field].join('.');

  /** Does some of a field's work, within the time that is left, and explains any fault. */
  step<T>(field: string, work: () => T, mayRunLong = true): T {
    const started = performance.now();
    try {
      if (this.#timeLeft <= 0) throw new TimeLimitPassed();
      return mayRunLong ? withWatchdog(this.#timeLeft, work) : work();
    } catch (error) {
      if (error instanceof TimeLimitPassed && this.message.scene.version) ranLong.set(this.#name, true);
      const { message, scopes } = this;
      throw explain(error as Error, { message, scopes, field: this.placeOf(field), render: this.#render });
    } finally {
      this.#timeLeft -= performance.now() - started;
    }
  }

  #run(
    field: string,
    source: string,
    output: Pick<FieldRender, 'slots' | 'isHtml'>,
    finish: (markup: string) => string,
    format: string,
    layout?: LayoutScope,
  ): string {
    if (!source.includes('{')) return output.slots ? this.step(field, () => finish(source), false) : source;
    const isMarkdown = format === 'markdown';
    const { scene, standIns } = this.message;
    const { parts = {} } = scene;

    const { templates, mayRunLong } = parse(this.placeOf(field), source, isMarkdown);
    const render: FieldRender = {
      ...output,
      memory: new MemoryBudget(),
      locale: this.#locale,
      dateLocale: () => (isWrittenAlike(this.#locale, this.language) ? this.#locale : this.language),
      partial: (name) =>
        parse(this.placeOf(field), (parts[referenceOf('partial', name)] as PartialTemplate).source, isMarkdown)
          .templates,
      sharedScope: () => this.scopes.forPart(layout?.variables),
      standsIn: (name) => Boolean(standIns?.includes('data')) && !['unsubscribeUrl', 'preferencesUrl'].includes(name),
      inside: layout ? [`layout ${layout.name}`] : [],
    };
    this.#render = render;
    const scope = layout ? render.sharedScope() : this.scopes.forScene();
    return this.step(field, () => finish(run(templates, scope, render)), mayRunLong);
  }
}

/** For a source that is a layout's. */
export interface LayoutScope {
  name: string;
  variables: TemplateScope;
}
