import { descriptorOf, OUTSIDE_CHANNELS, type OutsideChannel } from '../../../lambdas/contract/vocabulary.ts';
import { send } from '../api.ts';
import { audienceOf, EVERYONE } from '../audience/choice.ts';
import { confirmSend } from '../audience/confirm.tsx';
import { AudienceFields } from '../audience/fields.tsx';
import { timeOrNone } from '../audience/timing.ts';
import { go, linkTo } from '../location.ts';
import { CheckField, CheckList, TextField, useValues } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { readWording, typeWording, WordingCard } from '../parts/wording.tsx';
import { readTime } from '../words/format.ts';
import { term, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';

/** The other channels need a template, which only the API takes. */
const CHANNELS = OUTSIDE_CHANNELS.filter((channel) => descriptorOf(channel).noticeTemplate);

export function NewNotice() {
  const [values, bind] = useValues({
    ...typeWording(),
    audience: EVERYONE,
    channels: [] as OutsideChannel[],
    critical: false,
    deadline: '',
    remindAt: '',
  });

  function review() {
    const body = {
      ...readWording(values),
      audience: audienceOf(values.audience),
      channels: values.channels,
      critical: values.critical,
      deadline: readTime(values.deadline),
      remindAt: values.remindAt ? [readTime(values.remindAt)] : undefined,
    };
    return confirmSend(body.audience, {
      title: t('Send “{name}”?', { name: values.title }),
      text: t('Once it is sent, its text cannot be changed.'),
      facts: [
        [t('Channels'), (['in_app', ...body.channels] as const).map(term).join(' · ')],
        [t('Start at'), t('Now')],
        [t('Deadline'), timeOrNone(body.deadline)],
        [t('Remind at'), timeOrNone(body.remindAt?.[0])],
      ],
      submit: t('Send'),
      run: async () => go('notices', (await send<{ id: string }>('POST', '/v1/notices', body)).id),
    });
  }

  return (
    <Page title={t('New notice')} back={[linkTo('notices'), t('Notices')]}>
      <Form submit={t('Review and send')} onSubmit={review}>
        <div class="split">
          <WordingCard bind={bind} />
          <div class="stack">
            <Card title={t('Audience')}>
              <AudienceFields {...bind('audience')} />
            </Card>
            <Card title={t('Delivery')}>
              <CheckList
                label={t('Besides the inbox, send by')}
                options={termOptions<OutsideChannel>(CHANNELS)}
                {...bind('channels')}
              />
              <CheckField
                label={t('Critical')}
                hint={t('Ignores preferences, quiet hours and the user limit.')}
                {...bind('critical')}
              />
              <TextField label={t('Deadline')} type="datetime-local" {...bind('deadline')} />
              <TextField label={t('Remind at')} type="datetime-local" {...bind('remindAt')} />
            </Card>
          </div>
        </div>
      </Form>
    </Page>
  );
}
