import { useLayoutEffect } from 'preact/hooks';
import type * as z from 'zod';
import type { SceneVariables } from '../../../lambdas/contract/scenes.ts';
import { ALL_TENANTS, CHANNELS, type Channel } from '../../../lambdas/contract/vocabulary.ts';
import { get, path } from '../api.ts';
import { type Editable, type Editor, isInherited, useEditor } from '../editing/editor.tsx';
import { EditorForm, Variables } from '../editing/editor-form.tsx';
import { FieldFault } from '../editing/faults.ts';
import { go, here, linkTo } from '../location.ts';
import { Button } from '../parts/button.tsx';
import { confirm, openDialog } from '../parts/dialog.tsx';
import { Segments, useValues } from '../parts/fields.tsx';
import { Page } from '../parts/layout.tsx';
import { Loaded, Note } from '../parts/states.tsx';
import { Data } from '../scene/data.tsx';
import { BLANK, channelsOf, type Draft, definitionOf, draftOf, type SavedScene } from '../scene/draft.ts';
import { SceneHistory } from '../scene/history.tsx';
import { Preview } from '../scene/preview.tsx';
import { Routing, Rules } from '../scene/rules.tsx';
import { SCENE_WORDING } from '../scene/scene-wording.ts';
import { Templates } from '../scene/templates.tsx';
import { TestSend } from '../scene/test-send.tsx';
import { versionsOf } from '../scene/versions.ts';
import { session } from '../session.ts';
import { formatTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

const SCENES: Editable<SavedScene, Draft> = {
  ...SCENE_WORDING,
  collection: 'scenes',
  blank: async () => BLANK,
  draftOf,
  bodyOf: definitionOf,
  async savedBy(code, { version }) {
    const found = (await versionsOf(code)).find((each) => each.version === version);
    return found && `${found.author} · ${formatTime(found.at)}`;
  },
  // The server now compares with the lost save, and finds nothing new. So all that the scene needs is listed.
  async afterLostAnswer(code, answer) {
    const { items } = await get<z.output<typeof SceneVariables>>(path`/v1/scenes/${code}/variables`);
    return { ...answer, newVariables: items.filter(({ required }) => required).map((each) => each.path) };
  },
  nameTaken: () => new FieldFault('code', t('A scene with this code exists already.')),
};

/** The tab that holds the field at a path such as `locales.de.email.html`. */
function tabOf(place: string) {
  const [, locale = '', name] = /^(?:templates|locales\.([^.]+))\.(\w+)/.exec(place) ?? [];
  const channel = CHANNELS.find((each) => each === name);
  return channel && { locale, channel };
}

function SceneForm({ editor }: { editor: Editor<SavedScene, Draft> }) {
  const { name: code, draft, edit, faults } = editor;
  const [chosen, bind] = useValues({ channel: undefined as Channel | undefined, locale: '', user: '' });
  const channel = channelsOf(draft).find((each) => each === chosen.channel) ?? channelsOf(draft)[0] ?? 'in_app';
  const locale = Object.hasOwn(draft.locales, chosen.locale) ? chosen.locale : '';

  useLayoutEffect(() => {
    const tab = faults.paths.map(tabOf).find(Boolean);
    if (!tab) return;
    bind('channel').onChange(tab.channel);
    bind('locale').onChange(tab.locale);
  }, [editor.fault]);

  const note =
    session?.tenant === ALL_TENANTS
      ? t('What you save here reaches every tenant that has none of its own by this name.')
      : isInherited(edit.latest) && t("This is the operator's shared scene. Saving makes a copy for this tenant.");
  const needed = edit.answer?.newVariables ?? [];
  const test = () => openDialog(<TestSend code={code} draft={draft} user={chosen.user} />);
  return (
    <EditorForm
      editor={editor}
      note={note && <Note>{note}</Note>}
      outcome={
        needed.length > 0 && (
          <>
            {t('The scene now needs this data, and refuses a message that lacks it:')} <Variables of={needed} />
          </>
        )
      }
      whenSaved={
        code &&
        session?.tenant !== ALL_TENANTS && (
          <Button icon="send" onClick={test}>
            {t('Send a test')}
          </Button>
        )
      }
    >
      <Routing {...editor} code={code ? undefined : editor.newName} />
      <Templates
        {...editor}
        channel={{ ...bind('channel'), value: channel }}
        locale={{ ...bind('locale'), value: locale }}
      />
      <div class="editor-preview">
        <Preview {...{ draft, channel, locale }} user={bind('user')} />
      </div>
      <Data {...editor} />
      <Rules {...editor} />
    </EditorForm>
  );
}

const remove = ({ name, remove: run }: Editor<SavedScene, Draft>) =>
  confirm({
    title: t('Delete {name}?', { name }),
    text: t(
      'New events for it are refused, unless a shared scene has the same code. Notifications already accepted are still sent.',
    ),
    submit: t('Delete'),
    danger: true,
    run,
    done: t('Deleted'),
  });

export function Scene({ id: code }: { id?: string }) {
  const loading = useEditor(SCENES, code);
  const { data: editor } = loading;
  const tab = code && 'history' in here().query ? 'history' : 'edit';
  const actions = editor?.edit.latest && (
    <>
      <Segments
        label={t('Views')}
        options={[
          ['edit', t('Edit')],
          ['history', t('Version history')],
        ]}
        value={tab}
        onChange={(next) => go('scenes', code, { history: next === 'history' ? 1 : undefined })}
      />
      {!isInherited(editor.edit.latest) && (
        <Button tone="danger" onClick={() => remove(editor)}>
          {t('Delete')}
        </Button>
      )}
    </>
  );
  return (
    <Page title={code ?? t('New scene')} back={[linkTo('scenes'), t('Scenes')]} actions={actions}>
      <Loaded from={loading}>
        {(loaded) => (tab === 'history' ? <SceneHistory editor={loaded} /> : <SceneForm editor={loaded} />)}
      </Loaded>
    </Page>
  );
}
