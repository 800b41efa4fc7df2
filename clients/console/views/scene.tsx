import { useState } from 'preact/hooks';
import { ALL_TENANTS, type Channel } from '../../../lambdas/contract/vocabulary.ts';
import { ApiRefusal, get, path, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { go, linkTo } from '../location.ts';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { confirm, openDialog } from '../parts/dialog.tsx';
import { TextField } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Loaded, Note } from '../parts/states.tsx';
import { toast } from '../parts/toasts.tsx';
import {
  BLANK,
  channelsOf,
  type Draft,
  definitionOf,
  draftOf,
  findUnsaved,
  keepUnsaved,
  type SavedScene,
  sampleData,
} from '../scene/draft.ts';
import { Preview } from '../scene/preview.tsx';
import { Routing, Rules } from '../scene/rules.tsx';
import { Templates } from '../scene/templates.tsx';
import { TestSend } from '../scene/test-send.tsx';
import { session } from '../session.ts';
import { t } from '../words/translate.ts';

const urlOf = (code: string) => path`/v1/scenes/${code}`;
const isInherited = (scene?: SavedScene) => Boolean(scene?.shared) && session?.tenant !== ALL_TENANTS;

/** A PUT replaces whatever has the code, so the scene must still be the one that the edit began from. */
async function refuseOverwrite(code: string, began?: string) {
  const current = await get<SavedScene>(urlOf(code)).catch((error) => {
    if (!(error instanceof ApiRefusal && error.status === 404)) throw error;
  });
  if (!current || current.version === began) return;
  throw new Error(
    began
      ? t('Someone else has changed this scene. Copy your edits, then reload the page.')
      : t('A scene with this code exists already.'),
  );
}

function Editor({ scene, onSaved }: { scene?: SavedScene; onSaved(scene: SavedScene): void }) {
  const code = scene?.code ?? '';
  const original = scene ? draftOf(scene) : BLANK;
  const [edited, setEdited] = useState(findUnsaved(code));
  const [discards, setDiscards] = useState(0);
  const [chosen, choose] = useState<{ channel?: Channel; locale: string }>({ locale: '' });
  const [typedData, setData] = useState<string>();

  const draft = edited ?? original;
  const channel = channelsOf(draft).find((each) => each === chosen.channel) ?? channelsOf(draft)[0] ?? 'in_app';
  const locale = chosen.locale in draft.locales ? chosen.locale : '';
  const data = typedData ?? JSON.stringify(sampleData(draft), null, 2);

  function edit(next?: Draft) {
    keepUnsaved(code, next);
    setEdited(next);
  }
  const editing = { draft, change: (fields: Partial<Draft>) => edit({ ...draft, ...fields }) };

  async function save() {
    await refuseOverwrite(draft.code.trim(), draft.version);
    const saved = await send<SavedScene>('PUT', urlOf(draft.code.trim()), definitionOf(draft));
    // What was typed while the call was under way is still unsaved.
    const latest = findUnsaved(code);
    edit(scene && latest && latest !== draft ? { ...latest, version: saved.version } : undefined);
    toast(t('Saved'));
    onSaved(saved);
  }
  const discard = () =>
    confirm({
      title: t('Discard your changes?'),
      text: t('The scene goes back to how it was last saved.'),
      submit: t('Discard'),
      danger: true,
      async run() {
        edit(undefined);
        setDiscards(discards + 1);
      },
    });

  return (
    <div class="editor">
      {isInherited(scene) && (
        <Note>{t("This is the operator's shared scene. Saving makes a copy for this tenant.")}</Note>
      )}
      <Form
        deliberate
        submit={t('Save')}
        onSubmit={save}
        secondary={
          <>
            {edited && <Badge tone="warn">{t('Unsaved changes')}</Badge>}
            {edited && <Button onClick={discard}>{t('Discard')}</Button>}
            {scene && !edited && session?.tenant !== ALL_TENANTS && (
              <Button icon="send" onClick={() => openDialog(<TestSend code={code} data={data} />)}>
                {t('Send a test')}
              </Button>
            )}
          </>
        }
      >
        <div class="editor-grid" key={discards}>
          <Routing {...editing} isNew={!scene} />
          <Templates
            {...editing}
            channel={{ value: channel, onChange: (next) => choose({ locale, channel: next }) }}
            locale={{ value: locale, onChange: (next) => choose({ channel, locale: next }) }}
          />
          <div class="editor-preview">
            <Card title={t('Preview')}>
              <Preview {...{ draft, channel, locale, data }} />
              <TextField label={t('Sample data')} rows={6} code value={data} onChange={setData} />
            </Card>
          </div>
          <Rules {...editing} />
        </div>
      </Form>
    </div>
  );
}

export const NewScene = () => (
  <Page title={t('New scene')} back={[linkTo('scenes'), t('Scenes')]}>
    <Editor onSaved={({ code }) => go('scenes', code)} />
  </Page>
);

const remove = (code: string) =>
  confirm({
    title: t('Delete {name}?', { name: code }),
    text: t(
      'New events for it are refused, unless a shared scene has the same code. Notifications already accepted are still sent.',
    ),
    submit: t('Delete'),
    danger: true,
    async run() {
      await send('DELETE', urlOf(code));
      keepUnsaved(code);
      go('scenes');
    },
    done: t('Deleted'),
  });

export function Scene({ id: code }: { id: string }) {
  const loading = useLoad(() => get<SavedScene>(urlOf(code)), code);
  const [saved, setSaved] = useState<SavedScene>();
  const scene = saved ?? loading.data;
  return (
    <Page
      title={code}
      back={[linkTo('scenes'), t('Scenes')]}
      actions={
        scene &&
        !isInherited(scene) && (
          <Button tone="danger" onClick={() => remove(code)}>
            {t('Delete')}
          </Button>
        )
      }
    >
      <Loaded from={loading}>{() => <Editor scene={scene} onSaved={setSaved} />}</Loaded>
    </Page>
  );
}
