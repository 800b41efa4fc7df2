import { useState } from 'preact/hooks';
import {
  type Channel,
  CONTENT_TYPES,
  type ContentType,
  isOutsideChannel,
  type TemplateField,
} from '../../../lambdas/contract/vocabulary.ts';
import { CodeField } from '../editing/code-field.tsx';
import { type Bound, Segments, SelectField, TextField } from '../parts/fields.tsx';
import { Repeated } from '../parts/repeated.tsx';
import { channelWords, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { bodiesOf, chosenBody, fieldsOf, type TemplateDraft } from './draft.ts';
import { LayoutField } from './layout-field.tsx';

interface TemplateProps extends Bound<TemplateDraft> {
  channel: Channel;
  /** The default template, if this one is a translation of it. */
  base?: TemplateDraft;
  errorOf(field: string): string | undefined;
}

/** Keeps its own rows, because two of them may have one name while it is being typed. */
function Pairs({ label, value = {}, onChange }: Bound<Record<string, string> | undefined> & { label: string }) {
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
          <CodeField label={t('Value')} {...bind('text')} />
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

/** Who a message is from, and who gets a copy. Few scenes set these, so they are folded away. */
const isEnvelope = ([, { group, inherited }]: [string, TemplateField]) => group === 'secondary' && inherited;

const binder =
  ({ value, onChange }: Bound<TemplateDraft>) =>
  <T,>(name: string, otherwise: T): Bound<T> => ({
    value: (value[name] as T) ?? otherwise,
    onChange: (next) => onChange({ ...value, [name]: next }),
  });

const Refused = ({ error }: { error?: string }) => (error ? <small class="refused">{error}</small> : null);

function InboxFields({ errorOf, ...template }: TemplateProps) {
  const bind = binder(template);
  const format = bind<ContentType>('contentType', 'text');
  return (
    <>
      <CodeField label={t('Title')} error={errorOf('title')} {...bind('title', '')} />
      <CodeField label={t('Body')} error={errorOf('body')} syntax={format.value} rows={4} {...bind('body', '')} />
      <div class="pairs">
        <CodeField label={t('Link')} error={errorOf('link')} {...bind('link', '')} />
        <SelectField label={t('Format')} options={termOptions(CONTENT_TYPES)} {...format} />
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
            <CodeField label={t('Label')} {...action('label')} />
            <CodeField label={t('Link')} {...action('link')} />
          </>
        )}
      </Repeated>
      <Refused error={errorOf('actions')} />
    </>
  );
}

/** The fields that the channel's descriptor lists. */
function OutsideFields({ channel, base, errorOf, ...template }: TemplateProps) {
  const bind = binder(template);
  const [heldAtFirst] = useState(Boolean(template.value.templateId));
  const envelope = fieldsOf(channel).filter(isEnvelope);
  const [envelopeAtFirst] = useState(envelope.some(([name]) => template.value[name]));
  const bodies = bodiesOf(channel);
  const body = chosenBody(channel, template.value) ?? chosenBody(channel, base) ?? bodies[0]?.[0] ?? '';

  function input([name, { label, hint, max, rows, format, inherited, copies }]: [string, TemplateField]) {
    const labels = { label: channelWords(label), hint: hint && channelWords(hint), error: errorOf(name) };
    const fromBase = inherited && base?.[name] ? [base[name]].flat().join(', ') : undefined;
    if (name === 'layout') {
      return (
        <LayoutField key={name} {...labels} inherited={fromBase} isMarkdown={body === 'markdown'} {...bind(name, '')} />
      );
    }
    if (max === 'map') {
      return (
        <div key={name}>
          <Pairs label={labels.label} {...bind(name, {})} />
          <Refused error={labels.error} />
        </div>
      );
    }
    if (format === 'literal') return <TextField key={name} {...labels} code {...bind(name, '')} />;
    const syntax = format === 'link' ? undefined : format;
    const text = copies ? asLines(bind<string | string[]>(name, '')) : bind(name, '');
    return <CodeField key={name} {...labels} syntax={syntax} rows={rows} placeholder={fromBase} {...text} />;
  }

  const others = fieldsOf(channel).filter(([name]) => ![...bodies, ...envelope].some(([each]) => each === name));
  const inputs = (wanted: TemplateField['group']) => others.filter(([, { group }]) => group === wanted).map(input);
  const unused = bodies.find(([name]) => name !== body && template.value[name])?.[1];
  const bodyInput = bodies.length > 0 && (
    <div class="body-choice">
      <Segments
        label={t('Write the body in')}
        options={bodies.map(([name, { label }]) => [name, channelWords(label)] as const)}
        value={body}
        onChange={bind('writtenIn', '').onChange}
      />
      {bodies.filter(([name]) => name === body).map(input)}
      {unused && (
        <small>
          {t('An email has one body, so the {format} that you wrote is not saved.', {
            format: channelWords(unused.label),
          })}
        </small>
      )}
    </div>
  );
  const own = [...inputs(undefined), bodyInput, ...inputs('secondary')].filter(Boolean);
  const held = inputs('held');
  if (!own.length || !held.length) return <>{[...own, ...held]}</>;
  return (
    <>
      {own}
      {envelope.length > 0 && (
        <details open={envelopeAtFirst}>
          <summary>{t('Sender and copies')}</summary>
          <div class="stack">{envelope.map(input)}</div>
        </details>
      )}
      <details open={heldAtFirst}>
        <summary>{t('Use a template that the provider holds')}</summary>
        <div class="stack">{held}</div>
      </details>
    </>
  );
}

export const TemplateFields = (props: TemplateProps) =>
  isOutsideChannel(props.channel) ? <OutsideFields {...props} /> : <InboxFields {...props} />;
