import { useState } from 'preact/hooks';
import type { Channel } from '../../../lambdas/contract/vocabulary.ts';
import { Button } from '../parts/button.tsx';
import { confirm, FormDialog, openDialog } from '../parts/dialog.tsx';
import { type Bound, Segments, TextField } from '../parts/fields.tsx';
import { Card } from '../parts/layout.tsx';
import { Note } from '../parts/states.tsx';
import { termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { channelsOf, type Editing, type TemplateDraft, templateOf } from './draft.ts';
import { TemplateFields } from './template-fields.tsx';

function LocaleDialog({ add }: { add(locale: string): void }) {
  const [typed, setTyped] = useState('');
  async function run() {
    try {
      add(new Intl.Locale(typed.trim().replaceAll('_', '-')).baseName);
    } catch {
      throw new Error(t('Use a language tag, such as en or zh-CN.'));
    }
  }
  return (
    <FormDialog title={t('Add a locale')} submit={t('Add')} run={run}>
      <TextField label={t('Locale')} placeholder="zh-CN" required value={typed} onChange={setTyped} />
    </FormDialog>
  );
}

export function Templates({
  draft,
  change,
  channel,
  locale,
}: Editing & { channel: Bound<Channel>; locale: Bound<string> }) {
  const tag = locale.value;
  const set = (tag ? draft.locales[tag] : draft.templates) ?? {};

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
      text: t('Once you save, its users get the default templates.'),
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
          {tag && <Button icon="close" label={t('Remove {name}', { name: tag })} onClick={remove} />}
          <Button icon="plus" label={t('Add a locale')} onClick={() => openDialog(<LocaleDialog add={add} />)} />
        </>
      }
    >
      <Segments label={t('Channel')} options={termOptions(channelsOf(draft))} {...channel} />
      <TemplateFields
        key={tag + channel.value}
        channel={channel.value}
        value={set[channel.value] ?? {}}
        onChange={write}
      />
      {tag && !templateOf(draft, tag, channel.value) && (
        <Note>{t('While this is empty, the default template is used.')}</Note>
      )}
    </Card>
  );
}
