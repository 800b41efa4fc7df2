import { useMemo, useState } from 'preact/hooks';
import { Button } from '../parts/button.tsx';
import { closeDialog, Dialog } from '../parts/dialog.tsx';
import { Segments } from '../parts/fields.tsx';
import { t } from '../words/translate.ts';
import { asText, Changes, type FieldWording, TextDiff } from './changes.tsx';
import { type Clash, merge } from './merge.ts';

export type Resolution<D> = { keep: 'mine' | 'theirs' } | { keep: 'both'; draft: D; outvoted?: 'mine' | 'theirs' };

interface ConflictProps<D> {
  base: D;
  mine: D;
  theirs: D;
  /** Who saved theirs, and when. */
  savedBy?: string;
  wording: FieldWording;
  resolve(resolution: Resolution<D>): void;
}

export function Conflict<D extends object>({ base, mine, theirs, savedBy, wording, resolve }: ConflictProps<D>) {
  const [sides, setSides] = useState<Record<string, 'mine' | 'theirs'>>({});
  const sideOf = ({ path }: Clash) => sides[path.join('.')] ?? 'mine';
  const clashes = useMemo(() => {
    const found: Clash[] = [];
    merge(base, mine, theirs, (clash) => found.push(clash));
    return found;
  }, []);
  const choose = (resolution: Resolution<D>) => {
    closeDialog();
    resolve(resolution);
  };
  function combine() {
    const draft = merge(base, mine, theirs, (clash) => clash[sideOf(clash)]);
    const outvoted = clashes.some((clash) => sideOf(clash) === 'theirs') ? 'mine' : 'theirs';
    choose({ keep: 'both', draft, outvoted: clashes.length ? outvoted : undefined });
  }

  return (
    <Dialog title={t('Someone else saved while you were editing')}>
      <div class="stack conflict">
        <p>
          {t('Your changes are not saved yet. The version that you leave out is set aside, and you can bring it back.')}
        </p>
        <section class="stack">
          <div>
            <h3>{t('What they changed')}</h3>
            {savedBy && <small>{savedBy}</small>}
          </div>
          <Changes before={base} after={theirs} wording={wording} />
        </section>
        <details>
          <summary>{t('What you changed')}</summary>
          <Changes before={base} after={mine} wording={wording} />
        </details>
        {clashes.length > 0 && (
          <section class="stack">
            <div>
              <h3>{t('You both changed these')}</h3>
              <small>{t('To combine, choose one for each. Theirs is marked − and yours +.')}</small>
            </div>
            <ul class="changes">
              {clashes.map((clash) => (
                <li key={clash.path.join('.')}>
                  <div class="actions">
                    <strong>{wording.labelOf(clash.path)}</strong>
                    <Segments
                      label={wording.labelOf(clash.path)}
                      options={[
                        ['theirs', t('Theirs')],
                        ['mine', t('Mine')],
                      ]}
                      value={sideOf(clash)}
                      onChange={(side) => setSides({ ...sides, [clash.path.join('.')]: side })}
                    />
                  </div>
                  <TextDiff
                    before={asText(wording, clash.path, clash.theirs)}
                    after={asText(wording, clash.path, clash.mine)}
                  />
                </li>
              ))}
            </ul>
          </section>
        )}
        <div class="form-foot">
          <div class="actions">
            <Button onClick={closeDialog}>{t('Cancel')}</Button>
            <Button onClick={() => choose({ keep: 'theirs' })}>{t('Keep theirs')}</Button>
            <Button onClick={() => choose({ keep: 'mine' })}>{t('Save mine instead')}</Button>
            <Button tone="primary" onClick={combine}>
              {t('Combine both')}
            </Button>
          </div>
        </div>
      </div>
    </Dialog>
  );
}
