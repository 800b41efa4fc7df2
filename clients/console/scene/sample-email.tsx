import { t } from '../words/translate.ts';
import { BLANK, type Draft, type TemplateDraft } from './draft.ts';
import { Preview } from './preview.tsx';

/** A scene that is only ever previewed. By default its email has one of each thing that a layout should style. */
export function sampleEmail(body?: TemplateDraft): Draft {
  const markdown = [
    `# ${t('Thank you for your order')}`,
    t('This is a sample. Your own words go here.'),
    `| ${t('Item')} | ${t('Amount')} |\n|---|--:|\n| ${t('Stoneware mug')} | 19.90 |`,
    `[${t('View your order')}](https://example.com)`,
  ].join('\n\n');
  const email = { subject: t('A sample email'), ...(body ?? { markdown }) };
  return { ...BLANK, chains: [[{ channel: 'email' }]], templates: { email } };
}

export const BrandPreview = () => (
  <Preview draft={sampleEmail()} channel="email" hint={t('The default layout, with the brand as it is saved.')} />
);
