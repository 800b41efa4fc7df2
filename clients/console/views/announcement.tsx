import { useState } from 'preact/hooks';
import type { AnnouncementView } from '../../../lambdas/contract/announcements.ts';
import type { RuleAudience } from '../../../lambdas/contract/audiences.ts';
import { get, path, send } from '../api.ts';
import { audienceOf, choiceOf, describeAudience, EVERYONE } from '../audience/choice.ts';
import { AudienceFields } from '../audience/fields.tsx';
import { confirmPublish } from '../audience/publishing.ts';
import { useLoad } from '../loading.ts';
import { go, linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { changesBetween } from '../parts/changes.ts';
import { act } from '../parts/dialog.tsx';
import { CheckField, TextField, useValues } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { readWording, typeWording, WordingCard } from '../parts/wording.tsx';
import { readTime, typeTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

const typeAnnouncement = (saved?: AnnouncementView) => ({
  ...typeWording(saved),
  audience: saved ? choiceOf(saved.audience as RuleAudience) : EVERYONE,
  newAudience: !saved,
  needAck: saved?.needAck ?? false,
  publishAt: typeTime(saved?.publishAt),
  expiresAt: typeTime(saved?.expiresAt),
});

const readAnnouncement = (typed: ReturnType<typeof typeAnnouncement>) => ({
  ...readWording(typed),
  audience: audienceOf(typed.audience) as RuleAudience,
  needAck: typed.needAck,
  publishAt: readTime(typed.publishAt),
  expiresAt: readTime(typed.expiresAt),
});

function Editor({ saved }: { saved?: AnnouncementView }) {
  const [first] = useState(() => typeAnnouncement(saved));
  const [values, bind] = useValues(first);
  const read = () => readAnnouncement(values.newAudience ? values : { ...values, audience: first.audience });

  /** The fields round times and audiences off, so what was not touched is not sent back. */
  function changes() {
    const changed = changesBetween(readAnnouncement(first), read());
    // The API can change a category, but not clear it.
    return { ...changed, category: changed.category ?? undefined };
  }

  async function store(draft?: true) {
    const stored = await (saved
      ? send<AnnouncementView>('PATCH', path`/v1/announcements/${saved.id}`, changes())
      : send<AnnouncementView>('POST', '/v1/announcements', { ...read(), draft }));
    go('announcements');
    return stored;
  }
  const saveDraft = () => act(store(true), t('Saved'));

  const review = () =>
    saved?.status === 'draft' ? saveDraft() : confirmPublish(saved ? { ...saved, ...changes() } : read(), store);

  return (
    <Form
      submit={saved?.status === 'draft' ? t('Save') : t('Review and publish')}
      disabled={saved?.status === 'withdrawn'}
      onSubmit={review}
      secondary={!saved && <Button onClick={saveDraft}>{t('Save as a draft')}</Button>}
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
