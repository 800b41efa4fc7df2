import { useState } from 'preact/hooks';
import {
  type Channel,
  CONTENT_TYPES,
  type ContentType,
  descriptorOf,
  isOutsideChannel,
  type OutsideChannel,
  type TemplateField,
} from '../../../lambdas/contract/vocabulary.ts';
import { type Bound, SelectField, TextField } from '../parts/fields.tsx';
import { Repeated } from '../parts/repeated.tsx';
import { channelWords, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import type { TemplateDraft } from './draft.ts';

/** Keeps its own rows, because two of them may have one name while it is being typed. */
export function Pairs({ label, value = {}, onChange }: Bound<Record<string, string> | undefined> & { label: string }) {
  const [rows, setRows] = useState(Object.entries(value).map(([name, text]) => ({ name, text })));
  function change(next: typeof rows) {
    setRows(next);
    onChange(Object.fromEntries(next.filter(({ name }) => name).map(({ name, text }) => [name, text])));
  }
  return (
    <Repeated
      label={label}
      add={t('Add a value')}
      blank={{ name: '', text: '' }}
      max={30}
      value={rows}
      onChange={change}
    >
      {(bind) => (
        <>
          <TextField label={t('Name')} code {...bind('name')} />
          <TextField label={t('Value')} code {...bind('text')} />
        </>
      )}
    </Repeated>
  );
}

/** Shows a list with one entry on each line. */
const asLines = ({ value, onChange }: Bound<string | string[]>): Bound<string> => ({
  value: [value].flat().join('\n'),
  onChange: (text) => onChange(text.includes('\n') ? text.split('\n') : text),
});

const binder =
  ({ value, onChange }: Bound<TemplateDraft>) =>
  <T,>(name: string, otherwise: T): Bound<T> => ({
    value: (value[name] as T) ?? otherwise,
    onChange: (next) => onChange({ ...value, [name]: next }),
  });

function InboxFields(template: Bound<TemplateDraft>) {
  const bind = binder(template);
  const text = (name: string, label: string, rows?: number) => (
    <TextField label={label} rows={rows} code {...bind(name, '')} />
  );
  return (
    <>
      {text('title', t('Title'))}
      {text('body', t('Body'), 4)}
      <div class="pairs">
        {text('link', t('Link'))}
        <SelectField
          label={t('Format')}
          options={termOptions(CONTENT_TYPES)}
          {...bind<ContentType>('contentType', 'text')}
        />
      </div>
      <Repeated
        label={t('Buttons')}
        add={t('Add a button')}
        blank={{ label: '', link: '' }}
        max={3}
        {...bind<{ label: string; link: string }[]>('actions', [])}
      >
        {(action) => (
          <>
            <TextField label={t('Label')} code {...action('label')} />
            <TextField label={t('Link')} code {...action('link')} />
          </>
        )}
      </Repeated>
    </>
  );
}

/** The fields that the channel's descriptor lists. */
function OutsideFields({ channel, ...template }: Bound<TemplateDraft> & { channel: OutsideChannel }) {
  const bind = binder(template);
  const [heldAtFirst] = useState(Boolean(template.value.templateId));
  const fields = Object.entries(descriptorOf(channel).template);
  const inputs = (wanted: TemplateField['group']) =>
    fields
      .filter(([, { group }]) => group === wanted)
      .map(([name, { label, hint, max, rows, copies }]) =>
        max === 'map' ? (
          <Pairs key={name} label={channelWords(label)} {...bind(name, {})} />
        ) : (
          <TextField
            key={name}
            label={channelWords(label)}
            hint={hint && channelWords(hint)}
            rows={rows}
            code
            {...(copies ? asLines(bind<string | string[]>(name, '')) : bind(name, ''))}
          />
        ),
      );
  const [own, held] = [[...inputs(undefined), ...inputs('secondary')], inputs('held')];
  if (!own.length || !held.length) return <>{[...own, ...held]}</>;
  return (
    <>
      {own}
      <details open={heldAtFirst}>
        <summary>{t('Use a template that the provider holds')}</summary>
        <div class="stack">{held}</div>
      </details>
    </>
  );
}

export const TemplateFields = ({ channel, ...template }: Bound<TemplateDraft> & { channel: Channel }) =>
  isOutsideChannel(channel) ? <OutsideFields channel={channel} {...template} /> : <InboxFields {...template} />;
