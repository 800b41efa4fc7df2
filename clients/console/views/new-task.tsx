import type * as z from 'zod';
import type { SceneSummary } from '../../../lambdas/contract/scenes.ts';
import { getAll, send } from '../api.ts';
import { audienceOf, EVERYONE } from '../audience/choice.ts';
import { confirmSend } from '../audience/confirm.tsx';
import { AudienceFields } from '../audience/fields.tsx';
import { type ConfirmedFact, isAhead, repeatOf, startOf, timeOrNone } from '../audience/timing.ts';
import { useLoad } from '../loading.ts';
import { go, linkTo } from '../location.ts';
import { PauseNote } from '../overview/throttle.tsx';
import { NumberField, readObject, SelectField, TextField, useValues } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { readTime } from '../words/format.ts';
import { term } from '../words/terms.ts';
import { t } from '../words/translate.ts';

type SceneOption = z.output<typeof SceneSummary>;

function TaskForm({ scenes }: { scenes: SceneOption[] }) {
  const [values, bind] = useValues({
    ...{ scene: '', name: '', data: '{}', audience: EVERYONE, sendAt: '', expiresAt: '', cron: '' },
    perMinute: undefined as number | undefined,
  });
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const scene = scenes.find(({ code }) => code === values.scene);
  const channels = scene?.channels.map(term).join(' · ') ?? '';

  function review() {
    const cron = values.cron.trim() || undefined;
    const body = {
      scene: values.scene,
      name: values.name || undefined,
      data: readObject(t('Template data'), values.data),
      audience: audienceOf(values.audience),
      sendAt: readTime(values.sendAt),
      expiresAt: readTime(values.expiresAt),
      perMinute: values.perMinute,
      ...(cron && { cron, timezone: timeZone }),
    };
    const later = Boolean(cron) || isAhead(body.sendAt);
    const start: ConfirmedFact[] = cron
      ? repeatOf(cron, timeZone, body.sendAt, body.expiresAt)
      : [[t('Start at'), startOf(body.sendAt)]];
    return confirmSend(body.audience, {
      title: t('Send “{name}”?', { name: values.name || values.scene }),
      facts: [[t('Channels'), channels], ...start, [t('Expires'), timeOrNone(body.expiresAt)]],
      children: scene?.lane === 'marketing' && <PauseNote />,
      later,
      submit: later ? t('Schedule') : t('Send'),
      run: async () => go('tasks', (await send<{ id: string }>('POST', '/v1/tasks', body)).id),
    });
  }

  return (
    <Form submit={t('Review and send')} onSubmit={review}>
      <div class="split">
        <div class="stack">
          <Card title={t('Message')}>
            <div class="pairs">
              <SelectField
                label={t('Scene')}
                hint={channels}
                required
                options={[['', t('Choose…')], ...scenes.map(({ code }) => [code, code] as const)]}
                {...bind('scene')}
              />
              <TextField label={t('Name')} placeholder={t('Optional')} {...bind('name')} />
            </div>
            <TextField
              label={t('Template data')}
              hint={t("JSON. A list's columns are added to it for each row.")}
              rows={3}
              code
              {...bind('data')}
            />
          </Card>
          <Card title={t('Audience')}>
            <AudienceFields {...bind('audience')} />
          </Card>
        </div>
        <Card title={t('Timing')}>
          <TextField label={t('Start at')} hint={t('Leave empty for now.')} type="datetime-local" {...bind('sendAt')} />
          <TextField label={t('Expires')} type="datetime-local" {...bind('expiresAt')} />
          <TextField
            label={t('Repeat')}
            hint={t('A cron expression, in {timeZone}.', { timeZone })}
            placeholder="0 9 * * 1"
            code
            {...bind('cron')}
          />
          <NumberField label={t('Recipients a minute')} placeholder="30000" min={100} {...bind('perMinute')} />
        </Card>
      </div>
    </Form>
  );
}

export function NewTask() {
  const scenes = useLoad(() => getAll<SceneOption>('/v1/scenes'));
  return (
    <Page title={t('New task')} back={[linkTo('tasks'), t('Tasks')]}>
      <Loaded from={scenes}>
        {(all) =>
          all.length ? (
            <TaskForm scenes={all} />
          ) : (
            <Empty icon="layers" title={t('No scenes yet')} hint={t('A task sends a scene, so create one first.')} />
          )
        }
      </Loaded>
    </Page>
  );
}
