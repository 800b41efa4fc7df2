import { useState } from 'preact/hooks';
import { LANES, PRIORITIES } from '../../../lambdas/contract/vocabulary.ts';
import { type Bound, CheckField, type Labelled, NumberField, SelectField, TextField } from '../parts/fields.tsx';
import { Card } from '../parts/layout.tsx';
import { readList } from '../words/format.ts';
import { term, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { Chains } from './chains.tsx';
import { droppedChannels, type Editing, withChains } from './draft.ts';

export const Routing = ({ draft, change, faults, code }: Editing & { code?: Bound<string> }) => (
  <Card title={t('Routing')}>
    {code && (
      <TextField
        label={t('Code')}
        hint={t('What your servers call it, such as order:paid.')}
        required
        code
        error={faults.under('code')}
        {...code}
      />
    )}
    <div class="pairs">
      <SelectField
        label={t('Lane')}
        options={termOptions(LANES)}
        value={draft.lane}
        onChange={(lane) => change({ lane })}
      />
      <TextField
        label={t('Category')}
        required
        error={faults.under('category')}
        value={draft.category}
        onChange={(category) => change({ category })}
      />
    </div>
    <fieldset>
      <legend>{t('Channels')}</legend>
      <Chains value={draft.chains} onChange={(chains) => change(withChains(draft, chains))} />
      {faults.under('channels') && <small class="refused">{faults.under('channels')}</small>}
      {droppedChannels(draft).map((channel) => (
        <small key={channel}>
          {t('Saving removes the {channel} templates too, unless you add the channel again.', {
            channel: term(channel),
          })}
        </small>
      ))}
    </fieldset>
  </Card>
);

/** Keeps its own text, so that a comma stays while the next entry is typed. */
function ListField({ value = [], onChange, ...labels }: Labelled & Bound<string[] | undefined>) {
  const [typed, setTyped] = useState(value.join(', '));
  function change(text: string) {
    setTyped(text);
    onChange(readList(text));
  }
  return <TextField {...labels} code value={typed} onChange={change} />;
}

export function Rules({ draft, change, faults }: Editing) {
  const { trigger = {}, digest = {}, userLimit } = draft;
  const triggerField = (name: keyof typeof trigger, label: string) => (
    <TextField
      label={label}
      code
      error={faults.under(`trigger.${name}`)}
      value={trigger[name] ?? ''}
      onChange={(text) => change({ trigger: { ...trigger, [name]: text } })}
    />
  );
  return (
    <details class="card">
      <summary>{t('Limits, triggers and digests')}</summary>
      <div class="stack">
        <CheckField
          label={t('Critical')}
          hint={t('Ignores preferences, quiet hours and the user limit.')}
          value={draft.critical}
          onChange={(on) => change({ critical: on || undefined })}
        />
        <CheckField
          label={t('No limit per user')}
          value={userLimit === false}
          onChange={(on) => change({ userLimit: on ? false : undefined })}
        />
        <div class="pairs">
          {userLimit !== false && (
            <NumberField
              label={t('Limit per user, a minute')}
              placeholder="5"
              max={300}
              error={faults.under('userLimit')}
              value={userLimit}
              onChange={(limit) => change({ userLimit: limit })}
            />
          )}
          <NumberField
            label={t('Retries')}
            placeholder="10"
            min={0}
            max={10}
            error={faults.under('retries')}
            value={draft.retries}
            onChange={(retries) => change({ retries })}
          />
          <SelectField
            label={t('Priority')}
            options={termOptions(PRIORITIES)}
            value={draft.priority ?? 'normal'}
            onChange={(priority) => change({ priority })}
          />
          <ListField
            label={t('Scenes that it cancels')}
            error={faults.under('cancels')}
            value={draft.cancels}
            onChange={(cancels) => change({ cancels })}
          />
          {triggerField('event', t('Another event that starts it'))}
          {triggerField('to', t('Path to the recipients in the data'))}
          {triggerField('tenant', t('Path to their tenant in the data'))}
          <NumberField
            label={t('Digest window, in seconds')}
            error={faults.under('digest.windowSeconds') ?? faults.at('digest')}
            value={digest.windowSeconds}
            onChange={(windowSeconds) => change({ digest: { ...digest, windowSeconds } })}
          />
          <TextField
            label={t('Or a daily digest at')}
            type="time"
            error={faults.under('digest.dailyAt')}
            value={digest.dailyAt ?? ''}
            onChange={(dailyAt) => change({ digest: { ...digest, dailyAt } })}
          />
          <TextField
            label={t('Path to group digests by')}
            code
            error={faults.under('digest.key')}
            value={digest.key ?? ''}
            onChange={(key) => change({ digest: { ...digest, key } })}
          />
        </div>
        <ListField
          label={t('Secrets in the data')}
          hint={t('Paths such as code, with commas between them. They are kept only until the message is sent.')}
          error={faults.under('secrets')}
          value={draft.secrets}
          onChange={(secrets) => change({ secrets })}
        />
      </div>
    </details>
  );
}
