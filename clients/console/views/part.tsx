import type * as z from 'zod';
import type { CheckedScenes, PartSummary } from '../../../lambdas/contract/parts.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { get } from '../api.ts';
import { CodeField } from '../editing/code-field.tsx';
import { type Editable, type Editor, isInherited, isName, useEditor } from '../editing/editor.tsx';
import { EditorForm, Variables } from '../editing/editor-form.tsx';
import { FieldFault } from '../editing/faults.ts';
import { linkTo } from '../location.ts';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/dialog.tsx';
import { TextField } from '../parts/fields.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Loaded, Note } from '../parts/states.tsx';
import { looksLikeHtml, type PartDraft, PartPreview } from '../scene/part-preview.tsx';
import { session } from '../session.ts';
import { formatTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

type SavedPart = z.output<typeof PartSummary> & PartDraft & Partial<z.output<typeof CheckedScenes>>;
type PartEditor = Editor<SavedPart, PartDraft>;

const COMMON = {
  labelOf: ([field]: string[]) => (field === 'html' ? t('HTML') : field === 'text' ? t('Text part') : t('Source')),
  savedBy: async (_: string, { updatedAt }: SavedPart) => updatedAt && formatTime(updatedAt),
  nameTaken: () => new FieldFault('code', t('This name is taken. To change that one, open it from the list.')),
};

const LAYOUTS: Editable<SavedPart, PartDraft> = {
  ...COMMON,
  collection: 'layouts',
  blank: async () => LAYOUTS.draftOf(await get('/v1/layouts/default')),
  draftOf: ({ html, text = '' }) => ({ html, text }),
  bodyOf: ({ html, text }) => ({ html, text: text || undefined }),
};

const PARTIALS: Editable<SavedPart, PartDraft> = {
  ...COMMON,
  collection: 'partials',
  blank: async () => ({ source: '' }),
  draftOf: ({ source }) => ({ source }),
  bodyOf: ({ source }) => ({ source }),
};

function whoseNote(saved?: SavedPart) {
  if (session?.tenant === ALL_TENANTS)
    return t('What you save here reaches every tenant that has none of its own by this name.');
  if (saved?.builtIn) return t('This is the built-in layout. Overriding it makes a copy for this tenant.');
  return saved?.shared && t("This is the operator's. Overriding it makes a copy for this tenant.");
}

function outcomeOf({ scenes = [], complete = true }: Partial<SavedPart> = {}) {
  const needing = scenes.filter(({ newVariables }) => newVariables.length);
  if (complete && !needing.length) return undefined;
  return (
    <>
      {!complete && <p>{t("There was no time to check every tenant's scenes with it.")}</p>}
      {needing.length > 0 && <p>{t('These scenes now need more data, and refuse a message that lacks it:')}</p>}
      <ul>
        {needing.map(({ tenant, code, newVariables }) => (
          <li key={tenant + code}>
            <strong>{tenant === session?.tenant ? code : `${tenant} · ${code}`}</strong> <Variables of={newVariables} />
          </li>
        ))}
      </ul>
    </>
  );
}

function PartForm({ editor, isLayout }: { editor: PartEditor; isLayout: boolean }) {
  const { draft, edit, faults, fault } = editor;
  const name = [editor.name, edit.newName.trim()].find(isName) ?? 'new';
  const bind = (field: keyof PartDraft) => ({
    error: faults.under(field),
    value: draft[field] ?? '',
    onChange: (text: string) => editor.change({ [field]: text }),
  });
  const note = whoseNote(edit.latest);
  const checked = edit.answer?.scenes?.length;

  return (
    <EditorForm
      editor={editor}
      submit={isInherited(edit.latest) ? t('Override') : undefined}
      note={note && <Note>{note}</Note>}
      outcome={outcomeOf(edit.answer)}
      whenSaved={
        Boolean(checked) && (
          <small>{t('Checked with {count} scene.|Checked with {count} scenes.', { count: checked ?? 0 })}</small>
        )
      }
    >
      <Card>
        {!editor.name && <TextField label={t('Name')} required code error={faults.under('code')} {...editor.newName} />}
        {isLayout ? (
          <>
            <CodeField
              label={t('HTML')}
              hint={t('{tag} marks where the email goes. Style sheets are inlined.', { tag: '{{ content }}' })}
              syntax="html"
              rows={12}
              {...bind('html')}
            />
            <CodeField
              label={t('Text part')}
              hint={t('Made from the HTML if left empty.')}
              rows={3}
              {...bind('text')}
            />
          </>
        ) : (
          <CodeField
            label={t('Source')}
            hint={t('Use it in a template as {tag}.', { tag: `{% render '${name}' %}` })}
            syntax={looksLikeHtml(draft.source ?? '') ? 'html' : 'markdown'}
            rows={12}
            {...bind('source')}
          />
        )}
      </Card>
      <PartPreview
        {...{ isLayout, name }}
        part={draft}
        broken={fault?.message.match(/^It would break .*? scene (\S+)\. /)?.[1]}
      />
    </EditorForm>
  );
}

const remove = ({ name, remove: run }: PartEditor) =>
  confirm({
    title: t('Delete {name}?', { name }),
    text: t('If it overrides another, that one is used again. Otherwise it can go only if nothing uses it.'),
    submit: t('Delete'),
    danger: true,
    run,
    done: t('Deleted'),
  });

function PartPage({ kind, name }: { kind: Editable<SavedPart, PartDraft>; name?: string }) {
  const loading = useEditor(kind, name);
  const { data: editor } = loading;
  const isLayout = kind === LAYOUTS;
  return (
    <Page
      title={name ?? (isLayout ? t('New layout') : t('New partial'))}
      back={[linkTo(kind.collection), isLayout ? t('Layouts') : t('Partials')]}
      actions={
        editor?.edit.latest &&
        !isInherited(editor.edit.latest) && (
          <Button tone="danger" onClick={() => remove(editor)}>
            {t('Delete')}
          </Button>
        )
      }
    >
      <Loaded from={loading}>{(loaded) => <PartForm editor={loaded} isLayout={isLayout} />}</Loaded>
    </Page>
  );
}

export const LayoutEditor = ({ id }: { id?: string }) => <PartPage kind={LAYOUTS} name={id} />;
export const PartialEditor = ({ id }: { id?: string }) => <PartPage kind={PARTIALS} name={id} />;
