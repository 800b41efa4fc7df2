import type * as z from 'zod';
import type { DEFAULT_LAYOUT, PartSummary } from '../../../lambdas/contract/parts.ts';
import { getAll } from '../api.ts';
import { useLoad } from '../loading.ts';
import { linkTo } from '../location.ts';
import { type Bound, type Labelled, SelectField } from '../parts/fields.tsx';
import { describeError } from '../words/problems.ts';
import { t } from '../words/translate.ts';

/** Importing the value would bring the contract's schemas into the browser. */
const FOR_MARKDOWN: typeof DEFAULT_LAYOUT = 'default';

interface LayoutProps extends Labelled, Bound<string> {
  /** The default template's, which a translation takes unless it names its own. */
  inherited?: string;
  isMarkdown: boolean;
}

export function LayoutField({ inherited, isMarkdown, error, ...field }: LayoutProps) {
  const layouts = useLoad(() => getAll<z.output<typeof PartSummary>>('/v1/layouts'));
  const names = new Set([...(layouts.data?.map(({ name }) => name) ?? []), field.value].filter(Boolean));
  const unnamed = isMarkdown ? t('Automatic (default)') : t('None: the HTML goes as written');
  const otherwise = inherited ? t('As in the default template ({name})', { name: inherited }) : unnamed;
  const inUse = field.value || inherited || (isMarkdown && FOR_MARKDOWN);
  return (
    <div class="linked-field">
      <SelectField
        {...field}
        error={error ?? (layouts.error && describeError(layouts.error))}
        options={[['', otherwise], ...[...names].map((name) => [name, name] as const)]}
      />
      {inUse && <a href={linkTo('layouts', inUse)}>{t('Open the layout')}</a>}
    </div>
  );
}
