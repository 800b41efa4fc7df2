import type * as z from 'zod';
import type { AuditView } from '../../../lambdas/contract/tenants.ts';
import { Badges } from '../parts/badge.tsx';
import { describeActor } from '../parts/history.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { t } from '../words/translate.ts';

export const AuditLog = () => (
  <Page title={t('Audit log')} hint={t('Who changed what, through the console or the API.')}>
    <Card>
      <PagedTable<z.output<typeof AuditView>>
        label={t('Audit log')}
        path="/v1/audit"
        columns={[
          [
            t('Call'),
            ({ action, target }) => (
              <>
                <code>{action}</code>
                <small>{target}</small>
              </>
            ),
            'wide',
          ],
          [t('Fields'), ({ fields }) => (fields.length ? <Badges of={fields} /> : undefined)],
          [t('By'), ({ actor }) => describeActor(actor), 'wide'],
          [t('Time'), ({ at }) => when(at, 'medium')],
        ]}
        empty={<Empty icon="clock" title={t('No changes')} />}
      />
    </Card>
  </Page>
);
