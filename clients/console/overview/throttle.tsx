import { useState } from 'preact/hooks';
import type * as z from 'zod';
import type { Throttle as Setting, ThrottleView } from '../../../lambdas/contract/tenants.ts';
import { get, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { act, confirm } from '../parts/dialog.tsx';
import { NumberField } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Facts } from '../parts/layout.tsx';
import { Loaded, Note } from '../parts/states.tsx';
import { toast } from '../parts/toasts.tsx';
import { may } from '../session.ts';
import { formatNumber } from '../words/format.ts';
import { t } from '../words/translate.ts';

const URL = '/v1/lanes/marketing';
type Current = z.output<typeof ThrottleView>;

/** The API takes both settings at once, so the other one is read again first. */
async function change(fields: Partial<Setting>) {
  const { paused, perMinute } = await get<Current>(URL);
  return send<Current>('PUT', URL, { paused, perMinute, ...fields });
}

const resume = (pausedForAll?: boolean) =>
  confirm({
    title: t('Resume marketing?'),
    text: pausedForAll
      ? t('The operator has paused marketing for all tenants, so nothing goes out until they resume it.')
      : t('Everything that was held back starts to go out.'),
    submit: t('Resume'),
    async run() {
      const after = await change({ paused: false });
      if (after.pausedForAll) toast(t("Your pause has ended, but the operator's still holds marketing."), 'bad');
      else toast(t('Marketing resumed'));
    },
  });

function Controls({ paused, pausedForAll, perMinute, transactionalBehind }: Current) {
  const [limit, setLimit] = useState(perMinute);
  return (
    <>
      <p class="muted">{t('Slows or stops campaigns. Orders and system messages are never held.')}</p>
      {pausedForAll && (
        <Note tone="warn">
          {t('The operator has paused marketing for all tenants, so nothing goes out until they resume it.')}
        </Note>
      )}
      {transactionalBehind && (
        <Note tone="warn">{t('Marketing has slowed by itself, because orders are waiting.')}</Note>
      )}
      {may('admin') ? (
        <Form inline submit={t('Set')} onSubmit={() => act(change({ perMinute: limit }), t('Saved'))}>
          <NumberField
            label={t('Messages a minute')}
            placeholder={t('No limit')}
            max={1_000_000}
            value={limit}
            onChange={setLimit}
          />
        </Form>
      ) : (
        <Facts of={[[t('Messages a minute'), perMinute ? formatNumber(perMinute) : t('No limit')]]} />
      )}
      {paused ? (
        <Button needs="admin" onClick={() => resume(pausedForAll)}>
          {t('Resume marketing')}
        </Button>
      ) : (
        <Button needs="admin" onClick={() => act(change({ paused: true }), t('Marketing paused'))}>
          {t('Pause marketing')}
        </Button>
      )}
    </>
  );
}

const useThrottle = () => useLoad(() => get<Current>(URL), null, { poll: () => 30 });
const isPaused = (current?: Current) => current?.paused || current?.pausedForAll;

/** For wherever marketing would otherwise seem to be on its way. */
export const PauseNote = () =>
  isPaused(useThrottle().data) && <Note tone="warn">{t('Marketing is paused, so this waits until it resumes.')}</Note>;

/** What the limit holds waits in no queue, so a lane's depth leaves it out. */
export function LimitNote() {
  const count = useThrottle().data?.perMinute;
  return count ? (
    <small>{t('Limited to {count} a minute. What waits for its turn is not counted here.', { count })}</small>
  ) : null;
}

export function Throttle() {
  const throttle = useThrottle();
  return (
    <Card title={t('Marketing throttle')} actions={isPaused(throttle.data) && <Badge tone="warn">{t('Paused')}</Badge>}>
      <Loaded from={throttle}>{(current) => <Controls {...current} />}</Loaded>
    </Card>
  );
}
