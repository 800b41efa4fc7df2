import { useState } from 'preact/hooks';
import type { Throttle as Setting } from '../../../lambdas/contract/tenants.ts';
import { get, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { act, confirm } from '../parts/dialog.tsx';
import { NumberField } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card } from '../parts/layout.tsx';
import { Loaded, Note } from '../parts/states.tsx';
import { t } from '../words/translate.ts';

const URL = '/v1/lanes/marketing';
type Current = Setting & { transactionalBehind: boolean };

/** The API takes both settings at once, so the other one is read again first. */
async function change(fields: Partial<Setting>) {
  const { paused, perMinute } = await get<Current>(URL);
  return send('PUT', URL, { paused, perMinute, ...fields });
}

const resume = () =>
  confirm({
    title: t('Resume marketing?'),
    text: t('Everything that was held back starts to go out.'),
    submit: t('Resume'),
    run: () => change({ paused: false }),
    done: t('Marketing resumed'),
  });

function Controls({ paused, perMinute, transactionalBehind }: Current) {
  const [limit, setLimit] = useState(perMinute);
  return (
    <>
      <p class="muted">{t('Slows or stops campaigns. Orders and system messages are never held.')}</p>
      {transactionalBehind && (
        <Note tone="warn">{t('Marketing has slowed by itself, because orders are waiting.')}</Note>
      )}
      <Form inline submit={t('Set')} onSubmit={() => act(change({ perMinute: limit }), t('Saved'))}>
        <NumberField
          label={t('Messages a minute')}
          placeholder={t('No limit')}
          max={1_000_000}
          value={limit}
          onChange={setLimit}
        />
      </Form>
      {paused ? (
        <Button onClick={resume}>{t('Resume marketing')}</Button>
      ) : (
        <Button onClick={() => act(change({ paused: true }), t('Marketing paused'))}>{t('Pause marketing')}</Button>
      )}
    </>
  );
}

export function Throttle() {
  const throttle = useLoad(() => get<Current>(URL), null, { poll: () => 30 });
  return (
    <Card title={t('Marketing throttle')} actions={throttle.data?.paused && <Badge tone="warn">{t('Paused')}</Badge>}>
      <Loaded from={throttle}>{(current) => <Controls {...current} />}</Loaded>
    </Card>
  );
}
