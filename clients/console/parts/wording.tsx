import type { Wording } from '../../../lambdas/contract/announcements.ts';
import { CONTENT_TYPES, PRIORITIES } from '../../../lambdas/contract/vocabulary.ts';
import { termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { type Bound, CheckField, SelectField, TextField } from './fields.tsx';
import { Card } from './layout.tsx';
import { Repeated } from './repeated.tsx';

/** What an announcement or a notice says, as its fields hold it. */
export function typeWording(wording: Partial<Wording> = {}) {
  const {
    title = '',
    body = '',
    link = '',
    category = '',
    banner = false,
    contentType = 'text',
    priority = 'normal',
    locales = {},
  } = wording;
  const translations = Object.entries(locales).map(([locale, each]) => ({ locale, ...each }));
  return { title, body, link, category, banner, contentType, priority, translations };
}
type Typed = ReturnType<typeof typeWording>;

export function readWording({
  title,
  body,
  link,
  category,
  banner,
  contentType,
  priority,
  translations,
}: Typed): Wording {
  const locales = Object.fromEntries(translations.map(({ locale, ...each }) => [locale.trim(), each]));
  if (Object.keys(locales).length < translations.length) throw new Error(t('Two translations have the same locale.'));
  return {
    ...{ title, body, banner, contentType, priority },
    link: link.trim() || undefined,
    category: category.trim() || undefined,
    locales: translations.length ? locales : undefined,
  };
}

export const WordingCard = ({ bind }: { bind<K extends keyof Typed>(name: K): Bound<Typed[K]> }) => (
  <Card title={t('Message')}>
    <TextField label={t('Title')} required {...bind('title')} />
    <TextField label={t('Body')} rows={5} required {...bind('body')} />
    <div class="pairs">
      <SelectField label={t('Format')} options={termOptions(CONTENT_TYPES)} {...bind('contentType')} />
      <SelectField label={t('Priority')} options={termOptions(PRIORITIES)} {...bind('priority')} />
      <TextField label={t('Link')} placeholder={t('Optional')} {...bind('link')} />
      <TextField label={t('Category')} placeholder={t('Optional')} {...bind('category')} />
    </div>
    <CheckField label={t('Also show it as a banner')} {...bind('banner')} />
    <Repeated
      label={t('Translations')}
      add={t('Add a translation')}
      blank={{ locale: '', title: '', body: '' }}
      max={40}
      {...bind('translations')}
    >
      {(translation) => (
        <>
          <TextField label={t('Locale')} placeholder="zh-CN" required {...translation('locale')} />
          <TextField label={t('Title')} required {...translation('title')} />
          <TextField label={t('Body')} rows={3} required {...translation('body')} />
        </>
      )}
    </Repeated>
  </Card>
);
