import { useState } from 'preact/hooks';
import type * as z from 'zod';
import type { AccountList, AccountsView, ProviderView } from '../../../lambdas/contract/channels.ts';
import { type PlainPhrase, t } from '../words/translate.ts';
import { FormDialog } from './dialog.tsx';
import { type Bound, CheckField, NumberField, SelectField, TextField } from './fields.tsx';
import { Note } from './states.tsx';

export type ProviderDescription = z.output<typeof ProviderView>;
export type AccountsAnswer = z.output<typeof AccountsView>;
export type AccountEntry = AccountList['accounts'][number];
type FieldValues = Record<string, unknown>;

/** As much of JSON Schema as providers use. */
interface FieldSchema {
  properties: Record<string, { type?: string; enum?: string[]; default?: unknown; maxLength?: number }>;
  required?: string[];
}

/** Any other field keeps the name that its provider's own console gives it. */
const LABELS: Record<string, PlainPhrase> = {
  from: 'Sender',
  fromName: 'Sender name',
  replyTo: 'Reply to',
  signName: 'SMS signature',
  apnsProduction: 'Use production APNs',
  state: 'Mini program version',
  lang: 'Language',
};
const LONGEST_LINE = 1024;

const inWords = (name: string) =>
  name.replace(/[A-Z]/g, ' $&').replace(/^(api|.)|\b(s?id|aes)\b/gi, (part) => part.toUpperCase());

function SchemaFields({
  schema,
  secret,
  optional,
  value,
  onChange,
}: Bound<FieldValues> & { schema: FieldSchema; secret?: boolean; optional?: boolean }) {
  return (
    <>
      {Object.entries(schema.properties).map(([name, property]) => {
        const current = value[name] ?? property.default;
        const field = {
          label: LABELS[name] ? t(LABELS[name]) : inWords(name),
          onChange: (next: unknown) => onChange({ ...value, [name]: next === '' ? undefined : next }),
        };
        if (property.type === 'boolean') return <CheckField key={name} {...field} value={Boolean(current)} />;
        if (property.enum)
          return (
            <SelectField
              key={name}
              {...field}
              value={String(current)}
              options={property.enum.map((each) => [each, each])}
            />
          );
        const needed = schema.required?.includes(name);
        return (
          <TextField
            key={name}
            {...field}
            value={String(current ?? '')}
            code
            required={needed && !optional}
            placeholder={needed ? undefined : t('Optional')}
            type={secret ? 'password' : 'text'}
            rows={(property.maxLength ?? 0) > LONGEST_LINE ? 4 : undefined}
          />
        );
      })}
    </>
  );
}

interface AccountDialogProps {
  providers: ProviderDescription[];
  account?: AccountEntry;
  warning?: string;
  save(account: AccountEntry): Promise<unknown>;
}

export function AccountDialog({ providers, account, warning, save }: AccountDialogProps) {
  const [draft, setDraft] = useState<AccountEntry>(
    account ?? { id: '', provider: providers[0]?.name ?? '', settings: {} },
  );
  const change = (next: Partial<AccountEntry>) => setDraft({ ...draft, ...next });
  const provider = providers.find(({ name }) => name === draft.provider);
  const secrets = provider?.secrets as FieldSchema;
  const keepsSecrets = account && !Object.values(draft.secrets ?? {}).some(Boolean);
  return (
    <FormDialog
      title={account ? t('Edit {name}', { name: account.id }) : t('Add an account')}
      submit={t('Save')}
      run={() => save({ ...draft, id: draft.id.trim(), secrets: keepsSecrets ? undefined : (draft.secrets ?? {}) })}
      done={t('Saved')}
    >
      {warning && <Note tone="warn">{warning}</Note>}
      {!account && (
        <div class="pairs">
          <SelectField
            label={t('Provider')}
            value={draft.provider}
            options={providers.map(({ name }) => [name, name])}
            onChange={(name) => change({ provider: name, settings: {}, secrets: {} })}
          />
          <TextField
            label={t('Account id')}
            required
            code
            placeholder="main"
            value={draft.id}
            onChange={(id) => change({ id })}
          />
        </div>
      )}
      <SchemaFields
        schema={provider?.settings as FieldSchema}
        value={draft.settings}
        onChange={(settings) => change({ settings })}
      />
      {account && Object.keys(secrets.properties).length > 0 && (
        <Note>{t('Secrets are never shown. Leave them all empty to keep them, or enter them all again.')}</Note>
      )}
      <SchemaFields
        secret
        optional={keepsSecrets}
        schema={secrets}
        value={draft.secrets ?? {}}
        onChange={(next) => change({ secrets: next })}
      />
      <NumberField
        label={t('Messages a minute')}
        placeholder={String(provider?.perMinute)}
        value={draft.perMinute}
        onChange={(perMinute) => change({ perMinute })}
      />
    </FormDialog>
  );
}
