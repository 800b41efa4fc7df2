// A scene's templates, field by field.
import { chainsOf } from '../contract/chains.ts';
import type { SceneDefinition } from '../contract/scenes.ts';
import { type Channel, descriptorOf, isOutsideChannel, type TemplateField } from '../contract/vocabulary.ts';

export type FieldRules = Partial<Pick<TemplateField, 'format' | 'max' | 'maxRendered' | 'inherited'>>;
export type SceneTemplates = Pick<SceneDefinition, 'templates' | 'locales'>;

const INBOX_RULES: Record<string, FieldRules> = {
  body: { maxRendered: 32_000 },
  contentType: { format: 'literal' },
  link: { format: 'link' },
};

/** `path` leads from a scene to one of its sources, as in `locales.de.email.html`. */
export function rulesOf(path: string[]): FieldRules {
  const [channel, field = '', ...inner] = path.slice(path[0] === 'locales' ? 2 : 1) as [Channel, ...string[]];
  // The inbox's buttons have links too. In the other channels, what lies deeper is a map with the author's own keys.
  return (isOutsideChannel(channel) ? descriptorOf(channel).template[field] : INBOX_RULES[inner.at(-1) ?? field]) ?? {};
}

/** `value` with each of its Liquid sources replaced. */
export function mapSources(value: unknown, path: string[], each: (source: string, path: string[]) => unknown): unknown {
  if (typeof value === 'string') return rulesOf(path).format === 'literal' ? value : each(value, path);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(
    ([name, inner]) => [name, mapSources(inner, [...path, name], each)] as const,
  );
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/** A link that is one variable and nothing else is left out when that variable is. */
export const isOptionalLink = (source: string, path: string[]) =>
  rulesOf(path).format === 'link' && /^\s*(\{\{[^{}]*\}\}|\$\{[^{}]*\})\s*$/.test(source);

export const templatePath = (channel: Channel, locale?: string) =>
  locale ? ['locales', locale, channel] : ['templates', channel];

/** One channel's template in one locale, with the fields that a translation takes from the base. */
export function templateIn(scene: SceneTemplates, channel: Channel, locale?: string): object | undefined {
  const base = scene.templates[channel];
  const translation = locale && scene.locales?.[locale]?.[channel];
  if (!translation) return locale ? undefined : base;
  const inherited = Object.entries(base ?? {}).filter(([name]) => rulesOf([...templatePath(channel), name]).inherited);
  return { ...Object.fromEntries(inherited), ...translation };
}

export function allTemplates(scene: SceneTemplates) {
  return [undefined, ...Object.keys(scene.locales ?? {})].flatMap((locale) =>
    (Object.keys((locale ? scene.locales?.[locale] : scene.templates) ?? {}) as Channel[]).flatMap((channel) => {
      const template = templateIn(scene, channel, locale);
      return template ? { channel, locale, template, path: templatePath(channel, locale) } : [];
    }),
  );
}

/** The templates of those channels that the scene sends on. */
export function routedTemplates(scene: SceneTemplates & Pick<SceneDefinition, 'channels'>) {
  const routes = chainsOf(scene.channels).flat();
  return allTemplates(scene).filter(({ channel }) => routes.some((route) => route.channel === channel));
}
