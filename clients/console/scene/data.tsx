import { useState } from 'preact/hooks';
import { CodeField } from '../editing/code-field.tsx';
import { Card } from '../parts/layout.tsx';
import { t } from '../words/translate.ts';
import type { Editing } from './draft.ts';
import { sampleDataOf } from './sample-data.ts';

export function Data({ draft, change, faults }: Editing) {
  const [hadSchema] = useState(Boolean(draft.schema));
  return (
    <Card title={t('Data')}>
      <CodeField
        label={t('Sample data')}
        hint={
          draft.example?.trim()
            ? t('Saved with the scene. Every save checks the templates against it.')
            : t('The preview uses made-up values. Put in real ones, and they are saved with the scene.')
        }
        error={faults.under('example')}
        syntax="data"
        rows={4}
        value={draft.example ?? sampleDataOf(draft)}
        onChange={(example) => change({ example })}
      />
      <details open={hadSchema}>
        <summary>{t("Check each message's data")}</summary>
        <CodeField
          label={t('Schema')}
          hint={t('A JSON Schema. A message whose data does not fit it is refused.')}
          error={faults.under('schema')}
          placeholder='{ "type": "object", "required": ["orderNo"] }'
          syntax="data"
          rows={4}
          value={draft.schema ?? ''}
          onChange={(schema) => change({ schema })}
        />
      </details>
    </Card>
  );
}
