import { useEffect, useState } from 'preact/hooks';
import type * as z from 'zod';
import type { SceneSummary } from '../../../lambdas/contract/scenes.ts';
import type { Channel } from '../../../lambdas/contract/vocabulary.ts';
import { getAll, path } from '../api.ts';
import { CodeField } from '../editing/code-field.tsx';
import { callExactly } from '../editing/exact-json.ts';
import { useLoad } from '../loading.ts';
import { Segments, SelectField, useValues } from '../parts/fields.tsx';
import { Card } from '../parts/layout.tsx';
import { Fault } from '../parts/states.tsx';
import { termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { channelsOf, type Draft, draftOf, type SavedScene } from './draft.ts';
import { Preview } from './preview.tsx';
import { madeUpData, sampleDataOf } from './sample-data.ts';
import { sampleEmail } from './sample-email.tsx';

export type PartDraft = { html?: string; text?: string; source?: string };

export const looksLikeHtml = (source: string) => /<\/?[a-z][a-z\d]*[\s/>]/i.test(source);

/** The scene with this layout around each of its emails, whichever they name. */
function inLayout(scene: Draft, layout: string): Draft {
  const wrap = (set: Draft['templates']) => (set.email ? { email: { ...set.email, layout } } : {});
  const locales = Object.entries(scene.locales).map(([tag, set]) => [tag, wrap(set)]);
  return { ...scene, templates: wrap(scene.templates), locales: Object.fromEntries(locales) };
}

function alone(name: string, source: string): Draft {
  const body = { [looksLikeHtml(source) ? 'html' : 'markdown']: `{% render '${name}' %}`, layout: 'default' };
  return { ...sampleEmail(body), example: madeUpData(source) };
}

interface PartPreviewProps {
  isLayout: boolean;
  name: string;
  part: PartDraft;
  /** A scene that a save was refused for, to be shown. */
  broken?: string;
}

/** An unsaved layout or partial, as one of the scenes would show it. */
export function PartPreview({ isLayout, name, part, broken }: PartPreviewProps) {
  const [chosen, bind] = useValues({ code: '', channel: 'email' as Channel, locale: '', user: '' });
  const [typed, setTyped] = useState<Record<string, string>>({});
  const list = useLoad(() => getAll<z.output<typeof SceneSummary>>('/v1/scenes'));
  const codes =
    list.data?.filter(({ channels }) => !isLayout || channels.includes('email')).map(({ code }) => code) ?? [];
  useEffect(() => {
    if (broken && codes.includes(broken)) bind('code').onChange(broken);
  }, [broken]);
  const loaded = useLoad(
    async () =>
      chosen.code ? draftOf(await callExactly<SavedScene>('GET', path`/v1/scenes/${chosen.code}`)) : undefined,
    chosen.code,
  );

  const scene = loaded.data ?? (isLayout ? sampleEmail() : alone(name, part.source ?? ''));
  const channels = isLayout ? (['email'] as const) : channelsOf(scene);
  const channel = channels.find((each) => each === chosen.channel) ?? channels[0] ?? 'email';
  const tags = Object.keys(scene.locales);
  const locale = tags.includes(chosen.locale) ? chosen.locale : '';
  const example = typed[`scene ${chosen.code}`] ?? sampleDataOf(scene);
  const parts = isLayout
    ? { layouts: { [name]: { html: part.html ?? '', text: part.text || undefined } } }
    : { partials: { [name]: { source: part.source ?? '' } } };
  const error = list.error ?? loaded.error;

  return (
    <>
      <div class="editor-preview">
        <Preview
          draft={{ ...(isLayout ? inLayout(scene, name) : scene), example }}
          {...{ channel, locale, parts }}
          user={bind('user')}
        >
          {error && <Fault error={error} retry={list.error ? list.reload : loaded.reload} />}
          <div class="preview-as">
            <SelectField
              label={t('Scene')}
              options={[
                ['', isLayout ? t('A sample email') : t('On its own')],
                ...codes.map((code) => [code, code] as const),
              ]}
              {...bind('code')}
            />
          </div>
          {(channels.length > 1 || tags.length > 0) && (
            <div class="actions">
              {channels.length > 1 && (
                <Segments label={t('Channel')} options={termOptions(channels)} {...bind('channel')} value={channel} />
              )}
              {tags.length > 0 && (
                <Segments
                  label={t('Locale')}
                  options={[['', t('Default')], ...tags.map((tag) => [tag, tag] as const)]}
                  {...bind('locale')}
                  value={locale}
                />
              )}
            </div>
          )}
        </Preview>
      </div>
      <Card>
        <CodeField
          label={t('Sample data')}
          hint={t('For this preview only. It is not saved.')}
          syntax="data"
          rows={3}
          value={example}
          onChange={(text) => setTyped({ ...typed, [`scene ${chosen.code}`]: text })}
        />
      </Card>
    </>
  );
}
