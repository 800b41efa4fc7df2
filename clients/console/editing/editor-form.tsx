import type { ComponentChildren } from 'preact';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/dialog.tsx';
import { Form } from '../parts/form.tsx';
import { t } from '../words/translate.ts';
import type { Editor, Versioned } from './editor.tsx';
import { useReveal } from './faults.ts';

interface EditorFormProps<S extends Versioned, D extends object> {
  editor: Editor<S, D>;
  submit?: string;
  /** Stands above the fields. */
  note?: ComponentChildren;
  /** Says what the last save means for senders. It stays beside Save until it is dismissed. */
  outcome?: ComponentChildren;
  /** Stands beside Save while nothing is unsaved. */
  whenSaved?: ComponentChildren;
  children: ComponentChildren;
}

export function EditorForm<S extends Versioned, D extends object>(props: EditorFormProps<S, D>) {
  const { editor, submit = t('Save'), note, outcome, whenSaved, children } = props;
  const { unsaved, setAside, generation } = editor.edit;
  useReveal(editor.fault);

  const discard = () =>
    confirm({
      title: t('Discard your changes?'),
      text: t('It goes back to how it was last saved.'),
      submit: t('Discard'),
      danger: true,
      run: editor.discard,
    });
  const dismiss = (fields: Parameters<typeof editor.update>[0]) => (
    <Button tone="quiet" icon="close" label={t('Dismiss')} onClick={() => editor.update(fields)} />
  );

  const notes = (
    <div class="notes" role="status">
      {outcome && (
        <div class="note warn">
          <div>{outcome}</div>
          {dismiss({ answer: undefined })}
        </div>
      )}
      {setAside && (
        <div class="note info">
          <div>
            {setAside.whose === 'mine' ? t('Your earlier draft was set aside.') : t('Their version was set aside.')}
          </div>
          <Button onClick={editor.bringBack}>{t('Bring it back')}</Button>
          {dismiss({ setAside: undefined })}
        </div>
      )}
    </div>
  );
  const secondary = unsaved ? (
    <>
      <Badge tone="warn">{t('Unsaved changes')}</Badge>
      <Button onClick={discard}>{t('Discard')}</Button>
    </>
  ) : (
    whenSaved
  );

  return (
    <div class="editor" ref={editor.form}>
      {note}
      <Form
        deliberate
        submit={submit}
        onSubmit={editor.save}
        notes={notes}
        secondary={secondary}
        errorsEndWith={generation}
      >
        <div class="editor-grid" key={generation}>
          {children}
        </div>
      </Form>
    </div>
  );
}

export const Variables = ({ of }: { of: string[] }) => (
  <span class="variables">
    {of.map((path) => (
      <code key={path}>{path}</code>
    ))}
  </span>
);
