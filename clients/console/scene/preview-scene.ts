// Cuts a draft down to what one preview needs, so that a template that is half written elsewhere is not in its way.
import { type Channel, descriptorOf, isOutsideChannel } from '../../../lambdas/contract/vocabulary.ts';
import { findLocale } from '../words/locales.ts';
import { type Draft, digestOf, fieldsOf, type TemplateDraft, templateOf, templatesOf } from './draft.ts';

function isComplete(channel: Channel, template?: TemplateDraft): boolean {
  if (!template || !isOutsideChannel(channel)) return Boolean(template?.title);
  const { oneOf = [[]] } = descriptorOf(channel).needs ?? {};
  const required = fieldsOf(channel).flatMap(([name, field]) => (field.required ? name : []));
  return oneOf.some((names) => [...names, ...required].every((name) => template[name]));
}

/**
 * `locale` is the tab in view, or undefined where a user's own locale decides. Unless the default templates are asked
 * for, the server gets the translations too, and chooses among them as it would for a send.
 */
export function sceneToPreview(draft: Draft, channel: Channel, locale?: string) {
  const inView = locale ? templateOf(draft, locale, channel) : undefined;
  let base = templateOf(draft, '', channel);
  if (inView && !isComplete(channel, base)) {
    const inherited = fieldsOf(channel).flatMap(([name, field]) => (field.inherited ? [[name, base?.[name]]] : []));
    base = { ...Object.fromEntries(inherited), ...inView };
  }
  if (!base) return undefined;

  function translation(tag: string) {
    const template = templateOf(draft, tag, channel);
    return (inView ? tag === locale : locale !== '' && isComplete(channel, template)) ? { [channel]: template } : {};
  }
  // Every locale is named, since they bear on which language the default templates are taken to be in.
  const tags = Object.keys(templatesOf(draft).locales ?? {});
  return {
    lane: draft.lane,
    digest: digestOf(draft),
    locale: findLocale(draft.locale ?? ''),
    channels: [channel],
    templates: { [channel]: base },
    locales: Object.fromEntries(tags.map((tag) => [tag, translation(tag)])),
  };
}
