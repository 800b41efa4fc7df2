import { useRef } from 'preact/hooks';
import type * as z from 'zod';
import type { TenantView } from '../../../lambdas/contract/tenants.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { get, path, send } from '../api.ts';
import { useChange, useLoad } from '../loading.ts';
import { changesBetween } from '../parts/changes.ts';
import { act } from '../parts/dialog.tsx';
import { CheckField, TextField, useValues } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { session } from '../session.ts';
import { BrandSettings } from '../settings/brand.tsx';
import { readList } from '../words/format.ts';
import { readLocale } from '../words/locales.ts';
import { t } from '../words/translate.ts';

type EditedTenant = z.output<typeof TenantView>;

function SettingsForm({ tenant }: { tenant: EditedTenant }) {
  const { name = '', region = '', locale = '', timezone = '', statusEvents = false } = tenant;
  const stored = {
    ...{ name, region, locale, timezone, statusEvents },
    sources: tenant.sources.join('\n'),
    identities: tenant.identities.join('\n'),
  };
  const [values, bind, setValues] = useValues(stored);
  const saved = useRef(stored);
  useChange(stored, () => {
    setValues({ ...stored, ...changesBetween(saved.current, values) });
    saved.current = stored;
  });
  const operator = session?.operator;

  async function save() {
    const edited = changesBetween(saved.current, values);
    const settings = {
      name: values.name,
      region: values.region.trim().toUpperCase() || undefined,
      locale: values.locale.trim() && 'locale' in edited ? readLocale(values.locale) : undefined,
      timezone: values.timezone.trim() || undefined,
      statusEvents: values.statusEvents,
      sources: readList(values.sources),
      identities: readList(values.identities),
    };
    const changes = Object.fromEntries(Object.entries(settings).filter(([field]) => field in edited));
    await send('PATCH', operator ? path`/v1/tenants/${tenant.id}` : '/v1/tenant', changes);
    saved.current = values;
  }

  // The API can change these three but not clear them, so one that is set is required.
  return (
    <Form submit={t('Save')} onSubmit={() => act(save(), t('Saved'))}>
      <Card title={t('General')}>
        <div class="pairs">
          <TextField label={t('Name')} {...bind('name')} />
          <TextField
            label={t('Region')}
            hint={t('For phone numbers with no country code, such as CN or US.')}
            required={!!region}
            {...bind('region')}
          />
          <TextField
            label={t('Locale')}
            hint={t('For users who have none.')}
            placeholder="zh-CN"
            required={!!locale}
            {...bind('locale')}
          />
          <TextField
            label={t('Time zone')}
            hint={t('For users who have none.')}
            placeholder="Asia/Shanghai"
            required={!!timezone}
            {...bind('timezone')}
          />
        </div>
        <CheckField label={t('Put status events on the bus')} {...bind('statusEvents')} />
      </Card>
      <Card title={t('Granted by the operator')}>
        <div class="pairs">
          <TextField
            label={t('Event sources')}
            hint={t('EventBridge sources that may send as this tenant, one a line.')}
            rows={3}
            code
            readOnly={!operator}
            {...bind('sources')}
          />
          <TextField
            label={t('Sending identities')}
            hint={t('SES domains or addresses, and sns for SMS, one a line.')}
            rows={3}
            code
            readOnly={!operator}
            {...bind('identities')}
          />
        </div>
      </Card>
    </Form>
  );
}

export function Settings() {
  const tenant = useLoad(() => get<EditedTenant>('/v1/tenant'));
  return (
    <Page title={t('Settings')}>
      <Loaded from={tenant}>
        {(data) => (
          <>
            {data.id !== ALL_TENANTS && <SettingsForm tenant={data} />}
            <BrandSettings brand={data.brand} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
