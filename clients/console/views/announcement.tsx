import type { AnnouncementView } from '../../../lambdas/contract/announcements.ts';
import { get, path, send } from '../api.ts';
import { audienceOf, describeAudience, EVERYONE } from '../audience/choice.ts';
import { confirmSend } from '../audience/confirm.tsx';
import { AudienceFields } from '../audience/fields.tsx';
import { useLoad } from '../loading.ts';
import { go, linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { CheckField, TextField, useValues } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { toast } from '../parts/toasts.tsx';
import { readWording, typeWording, WordingCard } from '../parts/wording.tsx';
import { readTime, typeTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

function Editor({ saved }: { saved?: AnnouncementView }) {
  const [values, bind] = useValues({
    ...typeWording(saved),
    audience: EVERYONE,
    newAudience: !saved,
    needAck: saved?.needAck ?? false,
    publishAt: typeTime(saved?.publishAt),
    expiresAt: typeTime(saved?.expiresAt),
  });

  async function store(draft?: true) {
    const wording = readWording(values);
    const fields = {
      ...wording,
      needAck: values.needAck,
      audience: values.newAudience ? audienceOf(values.audience) : undefined,
    };
    // A field shows whole minutes, so a time that was not touched is not sent back.
    const time = (name: 'publishAt' | 'expiresAt') =>
      values[name] === typeTime(saved?.[name]) ? undefined : (readTime(values[name]) ?? null);
    const times = { publishAt: time('publishAt'), expiresAt: time('expiresAt') };
    const cleared = { link: wording.link ?? null, locales: wording.locales ?? null };
    if (saved) await send('PATCH', path`/v1/announcements/${saved.id}`, { ...fields, ...times, ...cleared });
    else await send('POST', '/v1/announcements', { ...fields, ...times, draft });
    toast(t('Saved'));
    go('announcements');
  }

  function review() {
    if (saved?.status === 'draft') return store();
    return confirmSend(saved && !values.newAudience ? saved.audience : audienceOf(values.audience), {
      title: t('Publish “{name}”?', { name: values.title }),
      text: t('Users who match later see it too.'),
      submit: t('Publish'),
      run: store,
    });
  }

  return (
    <Form
      submit={saved?.status === 'draft' ? t('Save') : t('Review and publish')}
      disabled={saved?.status === 'withdrawn'}
      onSubmit={review}
      secondary={!saved && <Button onClick={() => store(true)}>{t('Save as a draft')}</Button>}
    >
      <div class="split">
        <WordingCard bind={bind} />
        <div class="stack">
          <Card title={t('Audience')} hint={saved && describeAudience(saved.audience)}>
            {saved && <CheckField label={t('Change the audience')} {...bind('newAudience')} />}
            {values.newAudience && <AudienceFields rulesOnly {...bind('audience')} />}
            <CheckField label={t('Ask users to acknowledge it')} {...bind('needAck')} />
          </Card>
          <Card title={t('Timing')}>
            <TextField
              label={t('Publish at')}
              hint={t('Leave empty for now.')}
              type="datetime-local"
              {...bind('publishAt')}
            />
            <TextField label={t('Expires')} type="datetime-local" {...bind('expiresAt')} />
          </Card>
        </div>
      </div>
    </Form>
  );
}

export const NewAnnouncement = () => (
  <Page title={t('New announcement')} back={[linkTo('announcements'), t('Announcements')]}>
    <Editor />
  </Page>
);

export function Announcement({ id }: { id: string }) {
  const loading = useLoad(() => get<AnnouncementView>(path`/v1/announcements/${id}`), id);
  const { data } = loading;
  return (
    <Page
      title={data?.title ?? t('Announcements')}
      back={[linkTo('announcements'), t('Announcements')]}
      actions={data && <StateBadge state={data.status} />}
    >
      <Loaded from={loading}>{(saved) => <Editor saved={saved} />}</Loaded>
    </Page>
  );
}
