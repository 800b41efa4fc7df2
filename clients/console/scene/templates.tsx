import { useState } from 'preact/hooks';
import type { Channel } from '../../../lambdas/contract/vocabulary.ts';
import { Button } from '../parts/button.tsx';
import { confirm, FormDialog, openDialog } from '../parts/dialog.tsx';
import { type Bound, Segments, TextField } from '../parts/fields.tsx';
import { Card } from '../parts/layout.tsx';
import { Note } from '../parts/states.tsx';
import { commonLocales, findLocale, localeName, readLocale } from '../words/locales.ts';
import { termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { channelsOf, type Editing, type TemplateDraft, templateOf } from './draft.ts';
import { TemplateFields } from './template-fields.tsx';

function LocaleDialog({ add }: { add(locale: string): void }) {
  const [typed, setTyped] = useState('');
  const found = findLocale(typed);
  const run = async () => add(readLocale(typed));
  return (
    <FormDialog title={t('Add a locale')} submit={t('Add')} run={run}>
      <TextField
        label={t('Locale')}
        placeholder="zh-CN"
        required
        suggestions={commonLocales()}
        hint={found && localeName(found)}
        value={typed}
        onChange={setTyped}
      />
    </FormDialog>
  );
}

export function Templates({
  draft,
  change,
  faults,
  channel,
  locale,
}: Editing & { channel: Bound<Channel>; locale: Bound<string> }) {
  const tag = locale.value;
  const set = (tag ? draft.locales[tag] : draft.templates) ?? {};
  const place = `${tag ? `locales.${tag}` : 'templates'}.${channel.value}`;
  const language = findLocale(draft.locale ?? '');

  function write(template: TemplateDraft) {
    const next = { ...set, [channel.value]: template };
    change(tag ? { locales: { ...draft.locales, [tag]: next } } : { templates: next });
  }
  function add(added: string) {
    change({ locales: { ...draft.locales, [added]: draft.locales[added] ?? {} } });
    locale.onChange(added);
  }
  const remove = () =>
    confirm({
      title: t('Remove {name}?', { name: tag }),
      text: t('Once you save, its users get the closest other translation, or the default templates.'),
      submit: t('Remove'),
      danger: true,
      run: async () =>
        change({ locales: Object.fromEntries(Object.entries(draft.locales).filter(([each]) => each !== tag)) }),
    });

  return (
    <Card
      title={t('Templates')}
      hint={t('Write variables in Liquid, as {example}.', { example: '{{ orderNo }}' })}
      actions={
        <>
          <Segments
            label={t('Locale')}
            options={[['', t('Default')], ...Object.keys(draft.locales).map((each) => [each, each] as const)]}
            {...locale}
          />
          {tag && <Button needs="admin" icon="close" label={t('Remove {name}', { name: tag })} onClick={remove} />}
          <Button
            needs="admin"
            icon="plus"
            label={t('Add a locale')}
            onClick={() => openDialog(<LocaleDialog add={add} />)}
          />
        </>
      }
    >
      <Segments label={t('Channel')} options={termOptions(channelsOf(draft))} {...channel} />
      {faults.at(place) && <small class="refused">{faults.at(place)}</small>}
      {draft.spare.includes(channel.value) && (
        <div class="note info">
          <span>{t('The scene has templates for this channel, but does not send on it.')}</span>
          <Button needs="admin" onClick={() => change({ spare: draft.spare.filter((each) => each !== channel.value) })}>
            {t('Remove')}
          </Button>
        </div>
      )}
      {tag && !templateOf(draft, tag, channel.value) && (
        <Note>{t('While this is empty, its users get the closest other translation, or the default templates.')}</Note>
      )}
      <TemplateFields
        key={place}
        channel={channel.value}
        base={tag ? draft.templates[channel.value] : undefined}
        errorOf={(field) => faults.under(`${place}.${field}`)}
        value={set[channel.value] ?? {}}
        onChange={write}
      />
      {!tag && (
        <div class="base-language">
          <TextField
            label={t('Language of the default templates')}
            hint={language ? localeName(language) : t("Left empty, it is the tenant's.")}
            error={faults.under('locale')}
            suggestions={commonLocales()}
            value={draft.locale ?? ''}
            onChange={(typed) => change({ locale: typed || undefined })}
          />
        </div>
      )}
    </Card>
  );
}
