import { useState } from 'preact/hooks';
import { type Channel, CONTENT_TYPES, type ContentType } from '../../../lambdas/contract/vocabulary.ts';
import { type Bound, SelectField, TextField } from '../parts/fields.tsx';
import { Repeated } from '../parts/repeated.tsx';
import { termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import type { Template } from './draft.ts';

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

export function TemplateFields({ channel, value, onChange }: Bound<Template> & { channel: Channel }) {
  const bind = <T,>(name: string, otherwise: T): Bound<T> => ({
    value: (value[name] as T) ?? otherwise,
    onChange: (next) => onChange({ ...value, [name]: next }),
  });
  const text = (name: string, label: string, rows?: number) => (
    <TextField label={label} rows={rows} code {...bind(name, '')} />
  );
  const heldByProvider = (
    <>
      {text('templateId', t("Provider's template id"))}
      <Pairs label={t('Template variables')} {...bind('variables', {})} />
    </>
  );
  const [heldAtFirst] = useState(Boolean(value.templateId));
  const optionallyHeld = (
    <details open={heldAtFirst}>
      <summary>{t('Use a template that the provider holds')}</summary>
      <div class="stack">{heldByProvider}</div>
    </details>
  );

  switch (channel) {
    case 'in_app':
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
    case 'email':
      return (
        <>
          {text('subject', t('Subject'))}
          {text('html', 'HTML', 10)}
          <TextField
            label={t('Plain text')}
            hint={t('Made from the HTML if left empty.')}
            rows={2}
            code
            {...bind('text', '')}
          />
          {optionallyHeld}
        </>
      );
    case 'sms':
      return (
        <>
          {text('body', t('Body'), 4)}
          {optionallyHeld}
        </>
      );
    case 'app_push':
      return (
        <>
          {text('title', t('Title'))}
          {text('body', t('Body'), 3)}
          {text('link', t('Link'))}
          <Pairs label={t('Data for the app')} {...bind('data', {})} />
        </>
      );
    case 'mini_program':
      return (
        <>
          {heldByProvider}
          {text('page', t('Page to open'))}
        </>
      );
  }
}
