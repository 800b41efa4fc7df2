import { useState } from 'preact/hooks';
import type { SceneDefinition } from '../../../lambdas/contract/scenes.ts';
import { path } from '../api.ts';
import { Changes } from '../editing/changes.tsx';
import type { Editor } from '../editing/editor.tsx';
import { callExactly } from '../editing/exact-json.ts';
import { useLoad } from '../loading.ts';
import { go } from '../location.ts';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/dialog.tsx';
import { Segments } from '../parts/fields.tsx';
import { Card, when } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { formatTime } from '../words/format.ts';
import { t } from '../words/translate.ts';
import { type Draft, draftOf, type SavedScene } from './draft.ts';
import { SCENE_WORDING } from './scene-wording.ts';
import { type AuthoredVersion, versionsOf } from './versions.ts';

type SceneEditor = Editor<SavedScene, Draft>;

function Comparison({ code, from, to }: { code: string; from?: string; to: string }) {
  const load = async (version?: string) =>
    version ? draftOf(await callExactly<SceneDefinition>('GET', path`/v1/scenes/${code}/versions/${version}`)) : {};
  const both = useLoad(() => Promise.all([load(from), load(to)]), [from, to], { once: true });
  return (
    <Loaded from={both}>
      {([before, after]) => <Changes before={before} after={after} wording={SCENE_WORDING} />}
    </Loaded>
  );
}

function Versions({ editor, versions }: { editor: SceneEditor; versions: AuthoredVersion[] }) {
  // A restore saves the same content again, so a version's id can appear twice. Its time cannot.
  const [chosenAt, choose] = useState<string>();
  const [against, setAgainst] = useState<'previous' | 'current'>('previous');
  const index = Math.max(
    0,
    versions.findIndex(({ at }) => at === chosenAt),
  );
  const [current, chosen, previous] = [versions[0], versions[index], versions[index + 1]];
  if (!current || !chosen) return null;
  const time = formatTime(chosen.at, { dateStyle: 'medium', timeStyle: 'medium' });
  const restorable = chosen.version !== current.version;

  const restore = () =>
    confirm({
      title: t('Restore the version of {time}?', { time }),
      text: t('It goes live at once. The current version stays in the history.'),
      submit: t('Restore'),
      async run() {
        await editor.restore(chosen.version);
        go('scenes', editor.name);
      },
      done: t('Restored'),
    });

  return (
    <div class="history">
      <Card title={t('Versions')}>
        <ol class="versions">
          {versions.map((each) => (
            <li key={each.at}>
              <button type="button" aria-current={each === chosen} onClick={() => choose(each.at)}>
                <span class="actions">
                  <strong>{each.author}</strong>
                  {each === current && <Badge tone="good">{t('Live')}</Badge>}
                </span>
                {when(each.at, 'medium')}
              </button>
            </li>
          ))}
        </ol>
      </Card>
      <Card
        title={time}
        hint={t('Saved by: {name}', { name: chosen.author })}
        actions={
          restorable && (
            <Button needs="admin" onClick={restore}>
              {t('Restore this version')}
            </Button>
          )
        }
      >
        {restorable && (
          <Segments
            label={t('Compare')}
            options={[
              ['previous', t('What it changed')],
              ['current', t('What restoring changes')],
            ]}
            value={against}
            onChange={(next) => setAgainst(next)}
          />
        )}
        <Comparison
          code={editor.name}
          from={(restorable && against === 'current' ? current : previous)?.version}
          to={chosen.version}
        />
      </Card>
    </div>
  );
}

export function SceneHistory({ editor }: { editor: SceneEditor }) {
  const versions = useLoad(() => versionsOf(editor.name), editor.edit.latest?.version);
  return <Loaded from={versions}>{(all) => <Versions editor={editor} versions={all} />}</Loaded>;
}
