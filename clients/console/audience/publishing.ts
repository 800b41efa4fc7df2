import type { AnnouncementView } from '../../../lambdas/contract/announcements.ts';
import { toast } from '../parts/toasts.tsx';
import { t } from '../words/translate.ts';
import { confirmSend } from './confirm.tsx';
import { isAhead, publishedOrScheduled, startOf, timeOrNone } from './timing.ts';

type Publication = Pick<AnnouncementView, 'title' | 'audience' | 'publishAt' | 'expiresAt'>;

/** Asks before an announcement goes out, and then says whether it has. */
export const confirmPublish = (
  { title, audience, publishAt, expiresAt }: Publication,
  publish: () => Promise<AnnouncementView>,
) =>
  confirmSend(audience, {
    title: t('Publish “{name}”?', { name: title }),
    facts: [
      [t('Publish at'), startOf(publishAt)],
      [t('Expires'), timeOrNone(expiresAt)],
    ],
    text: t('Users who match later see it too.'),
    submit: isAhead(publishAt) ? t('Schedule') : t('Publish'),
    async run() {
      const after = await publish();
      toast(publishedOrScheduled(after.status === 'scheduled' ? after.publishAt : undefined));
    },
  });
