import type * as z from 'zod';
import type { AuditView } from '../../../lambdas/contract/tenants.ts';
import { useActors } from '../parts/actors.ts';
import { Badge, Badges } from '../parts/badge.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { AUDIT_ACTIONS } from '../words/audit-actions.ts';
import type { Tone } from '../words/terms.ts';
import { type PlainPhrase, t } from '../words/translate.ts';

type AuditRow = z.output<typeof AuditView>;

const OUTCOMES: Record<AuditRow['outcome'], [PlainPhrase, Tone]> = {
  done: ['Done', 'good'],
  unknown: ['Unconfirmed', 'warn'],
  refused: ['Refused, in whole or part', 'bad'],
};

export function AuditLog() {
  const describeActor = useActors();
  function describeCall({ action, target, createdKey }: AuditRow) {
    const isKey = (id: string) => id === createdKey || action.includes('/v1/keys');
    const subjects = [...new Set([target, createdKey])].flatMap((id) =>
      id ? (isKey(id) ? describeActor(id) : id) : [],
    );
    const phrase = AUDIT_ACTIONS[action];
    return (
      <>
        <strong title={action}>{phrase ? t(phrase) : action}</strong>
        <small title={target}>{subjects.join(' → ')}</small>
      </>
    );
  }
  return (
    <Page title={t('Audit log')} hint={t('Who changed what, through the console or the API.')}>
      <Card>
        <PagedTable<AuditRow>
          label={t('Audit log')}
          path="/v1/audit"
          columns={[
            [t('Change'), describeCall, 'wide'],
            [t('Outcome'), ({ outcome }) => <Badge tone={OUTCOMES[outcome][1]}>{t(OUTCOMES[outcome][0])}</Badge>],
            [t('Fields'), ({ fields }) => (fields.length ? <Badges of={fields} /> : undefined)],
            [t('By'), ({ actor }) => <span title={actor}>{describeActor(actor)}</span>, 'wide'],
            [t('Time'), ({ at }) => when(at, 'medium')],
          ]}
          empty={<Empty icon="clock" title={t('No changes')} />}
        />
      </Card>
    </Page>
  );
}
