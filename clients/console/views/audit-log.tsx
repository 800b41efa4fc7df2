import type * as z from 'zod';
import type { AuditView } from '../../../lambdas/contract/tenants.ts';
import { Badge, Badges } from '../parts/badge.tsx';
import { describeActor } from '../parts/history.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import type { Tone } from '../words/terms.ts';
import { type PlainPhrase, t } from '../words/translate.ts';

type AuditRow = z.output<typeof AuditView>;

const OUTCOMES: Record<AuditRow['outcome'], [PlainPhrase, Tone]> = {
  done: ['Done', 'good'],
  unknown: ['Unconfirmed', 'warn'],
  refused: ['Refused, in whole or part', 'bad'],
};

export const AuditLog = () => (
  <Page title={t('Audit log')} hint={t('Who changed what, through the console or the API.')}>
    <Card>
      <PagedTable<AuditRow>
        label={t('Audit log')}
        path="/v1/audit"
        columns={[
          [
            t('Call'),
            ({ action, target, createdKey }) => (
              <>
                <code>{action}</code>
                <small>{[...new Set([target, createdKey])].filter(Boolean).join(' → ')}</small>
              </>
            ),
            'wide',
          ],
          [t('Outcome'), ({ outcome }) => <Badge tone={OUTCOMES[outcome][1]}>{t(OUTCOMES[outcome][0])}</Badge>],
          [t('Fields'), ({ fields }) => (fields.length ? <Badges of={fields} /> : undefined)],
          [t('By'), ({ actor }) => describeActor(actor), 'wide'],
          [t('Time'), ({ at }) => when(at, 'medium')],
        ]}
        empty={<Empty icon="clock" title={t('No changes')} />}
      />
    </Card>
  </Page>
);
