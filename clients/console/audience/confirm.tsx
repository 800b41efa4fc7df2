import pMap from 'p-map';
import type * as z from 'zod';
import type { AudiencePreview } from '../../../lambdas/contract/audiences.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { getAll, send } from '../api.ts';
import { FormDialog, openDialog, type Question } from '../parts/dialog.tsx';
import { Facts } from '../parts/layout.tsx';
import { Note } from '../parts/states.tsx';
import { session } from '../session.ts';
import { t } from '../words/translate.ts';
import { describeAudience } from './choice.ts';
import type { ConfirmedFact } from './timing.ts';

type Size = z.output<typeof AudiencePreview>;

/** The API counts within one tenant, so a send to all of them adds their counts up. */
async function measure(audience: object): Promise<Size> {
  const as = session;
  const within = (tenant: string) => send<Size>('POST', '/v1/audiences/preview', { audience }, as && { ...as, tenant });
  if (as?.tenant !== ALL_TENANTS) return within(as?.tenant ?? '');
  const sizes = await pMap(await getAll<{ id: string }>('/v1/tenants'), ({ id }) => within(id), { concurrency: 4 });
  return {
    size: sizes.reduce((sum, { size }) => sum + size, 0),
    estimated: sizes.some(({ estimated }) => estimated),
    sample: sizes.flatMap(({ sample }) => sample),
  };
}

interface SendQuestion extends Question {
  text?: string;
  /** When and how it goes out. */
  facts?: ConfirmedFact[];
  /** Its audience is read later, so users who are missing now may exist by then. */
  later?: boolean;
}

/** Counts the audience, then asks. With no count there is no question, and so no send. */
export async function confirmSend(audience: object, { text, facts = [], later, children, ...question }: SendQuestion) {
  const { size, estimated, sample: all, unreachable } = await measure(audience);
  const count = size - (unreachable?.count ?? 0);
  const sample = all.filter((id) => !unreachable?.sample.includes(id));
  openDialog(
    <FormDialog {...question} disabled={unreachable && !count && !later}>
      <div class="stage reach">
        <strong>{estimated ? t('About {count} users', { count }) : t('{count} user|{count} users', { count })}</strong>
        <span>{describeAudience(audience)}</span>
        {sample.length > 0 && <small>{t('For example: {names}', { names: sample.slice(0, 5).join(', ') })}</small>}
      </div>
      {unreachable ? (
        <Note tone="warn">
          {t(
            '{count} id is unknown or inactive, and gets nothing: {names}|{count} ids are unknown or inactive, and get nothing: {names}',
            {
              count: unreachable.count,
              names: unreachable.sample.join(', ') + (unreachable.count > unreachable.sample.length ? '…' : ''),
            },
          )}
        </Note>
      ) : (
        count === 0 && <Note tone="warn">{t('Nobody matches this audience at the moment.')}</Note>
      )}
      <Facts of={facts} />
      {children}
      {text && <p>{text}</p>}
    </FormDialog>,
  );
}
