import { appearance, changeAppearance, LANGUAGES, type Language } from '../appearance.ts';
import { t } from '../words/translate.ts';
import { type FieldOptions, SelectField } from './fields.tsx';
import { Icon } from './icon.tsx';

export const Brand = () => (
  <span class="brand">
    <Icon name="bell" />
    Belfry
  </span>
);

export const AppearanceFields = () => (
  <div class="appearance">
    <SelectField
      unlabelled
      label={t('Language')}
      value={appearance.language}
      onChange={(language) => changeAppearance({ language })}
      options={Object.entries(LANGUAGES) as FieldOptions<Language>}
    />
    <SelectField
      unlabelled
      label={t('Theme')}
      value={appearance.theme}
      onChange={(theme) => changeAppearance({ theme })}
      options={[
        ['system', t('Auto')],
        ['light', t('Light')],
        ['dark', t('Dark')],
      ]}
    />
  </div>
);
