// Editing and saving, as scenes, layouts and partials all do it.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { ApiRefusal, path } from '../api.ts';
import { useLoad } from '../loading.ts';
import { go } from '../location.ts';
import { confirm, openDialog } from '../parts/dialog.tsx';
import { dismissToast, toast } from '../parts/toasts.tsx';
import { session } from '../session.ts';
import { describeError } from '../words/problems.ts';
import { t } from '../words/translate.ts';
import type { FieldWording } from './changes.tsx';
import { Conflict, type Resolution } from './conflict.tsx';
import { type Edit, editAt, forgetEdit } from './edits.ts';
import { callExactly, isSame } from './exact-json.ts';
import { FieldFault, faultsIn } from './faults.ts';

export interface Versioned {
  version: string;
  shared: boolean;
  builtIn?: boolean;
}

export interface Editable<S, D> extends FieldWording {
  /** In the API's paths and in the console's. */
  collection: 'scenes' | 'layouts' | 'partials';
  /** What a new one starts as. */
  blank(): Promise<D>;
  draftOf(saved: S): D;
  /** Throws if the draft cannot be written as the API takes it. */
  bodyOf(draft: D): object;
  /** Says who saved this version, and when. */
  savedBy(name: string, saved: S): Promise<string | undefined>;
  nameTaken(): FieldFault;
  /** Makes up for what an earlier, lost answer would have said. */
  afterLostAnswer?(name: string, answer: S): Promise<S>;
}

/** It is the operator's or built in, so saving makes a copy and there is nothing to delete. */
export const isInherited = (saved?: Versioned) =>
  Boolean(saved?.builtIn || (saved?.shared && session?.tenant !== ALL_TENANTS));

/** Checked here because a name goes into the URL, where a slash or a dot would lead elsewhere. */
export const isName = (text: string) => /^[A-Za-z0-9][\w:.-]{0,63}$/.test(text);

const over = (saved?: Versioned) => (saved ? { 'if-match': `"${saved.version}"` } : { 'if-none-match': '*' });
const hasStatus = (error: unknown, status: number) => error instanceof ApiRefusal && error.status === status;

export type Editor<S extends Versioned, D extends object> = NonNullable<ReturnType<typeof useEditor<S, D>>['data']>;

/** Loads one for editing. With no name it is new. */
export function useEditor<S extends Versioned, D extends object>(kind: Editable<S, D>, name = '') {
  const urlOf = (named: string) => path`/v1/${kind.collection}/${named}`;
  const [edit] = useState(() => editAt<S, D>(urlOf(name)));
  const [fault, setFault] = useState<Error>();
  const [, setChanges] = useState(0);
  const [form, shown] = [useRef<HTMLDivElement>(null), useRef(true)];
  useLayoutEffect(
    () => () => {
      shown.current = false;
    },
    [],
  );

  const find = (named: string) =>
    callExactly<S>('GET', urlOf(named)).catch((error) => (hasStatus(error, 404) ? undefined : Promise.reject(error)));

  function update(fields: Partial<Edit<S, D>>) {
    Object.assign(edit, fields);
    setFault(undefined);
    setChanges((count) => count + 1);
  }
  const replace = (fields: Partial<Edit<S, D>>) => update({ ...fields, generation: edit.generation + 1 });

  async function load() {
    if (!name) return kind.blank();
    // Edits to one that has since been deleted can still be saved.
    edit.latest = await (edit.unsaved ? find(name) : callExactly<S>('GET', urlOf(name)));
    if (edit.answer && edit.answer.version !== edit.latest?.version) replace({ answer: undefined });
    return edit.unsaved?.draft ?? kind.draftOf(edit.latest as S);
  }
  const loading = useLoad(load, null, { once: true });
  const first = loading.data ?? (edit.answer && kind.draftOf(edit.answer));
  if (!first) return { ...loading, data: undefined };

  const baseNow = () => (edit.unsaved ? edit.unsaved.base : edit.latest);
  const draftNow = () => edit.unsaved?.draft ?? (edit.latest ? kind.draftOf(edit.latest) : first);

  const editing = (draft: D, base?: S) => (base && isSame(draft, kind.draftOf(base)) ? undefined : { base, draft });

  /** What was typed while the call was under way is still unsaved. */
  async function finish(named: string, sent: D, given: S) {
    const wasLost = edit.unanswered.length > 1;
    const answer = (wasLost && (await kind.afterLostAnswer?.(named, given).catch(() => given))) || given;
    const unsaved = isSame(draftNow(), sent) ? undefined : { base: answer, draft: draftNow() };
    const saved = { latest: answer, answer, unsaved, unanswered: [] };
    if (name) update(saved);
    else {
      forgetEdit(urlOf(''));
      Object.assign(editAt(urlOf(named)), saved);
      if (shown.current) go(kind.collection, named);
    }
    toast(t('Saved'));
  }

  async function put(named: string, body: object, base?: S) {
    edit.unanswered.push(body);
    return callExactly<S>('PUT', urlOf(named), body, over(base)).catch((error) => {
      if (error instanceof ApiRefusal && error.status < 500) edit.unanswered.pop();
      throw error;
    });
  }

  function resolve(theirs: S, resolution: Resolution<D>) {
    const drafts = { mine: draftNow(), theirs: kind.draftOf(theirs) };
    const aside = (whose?: 'mine' | 'theirs') => ({
      latest: theirs,
      answer: undefined,
      setAside: whose && { draft: drafts[whose], whose },
    });
    if (resolution.keep === 'both') {
      replace({ ...aside(resolution.outvoted), unsaved: editing(resolution.draft, theirs) });
      if (edit.unsaved) toast(t('Combined. Check the result, then save.'));
    } else if (resolution.keep === 'mine') {
      update({ ...aside('theirs'), unsaved: { base: theirs, draft: drafts.mine } });
      submit();
    } else replace({ ...aside('mine'), unsaved: undefined });
  }

  const submit = () => form.current?.querySelector('form')?.requestSubmit();

  async function askAbout(base: S | undefined, theirs?: S) {
    if (!theirs) {
      return confirm({
        title: t('Someone else has deleted {name}', { name }),
        text: t('You can save your version to bring it back.'),
        submit: t('Save mine'),
        async run() {
          update({ latest: undefined, unsaved: { draft: draftNow() } });
          submit();
        },
      });
    }
    const savedBy = await kind.savedBy(name, theirs).catch(() => undefined);
    const drafts = {
      base: base ? kind.draftOf(base) : await kind.blank(),
      mine: draftNow(),
      theirs: kind.draftOf(theirs),
    };
    openDialog(<Conflict {...drafts} savedBy={savedBy} wording={kind} resolve={(chosen) => resolve(theirs, chosen)} />);
  }

  async function trySave() {
    const [named, draft, base] = [name || edit.newName.trim(), draftNow(), baseNow()];
    if (!isName(named))
      throw new FieldFault(
        'code',
        t('Use up to 64 letters, digits, _, :, . or -, and start with a letter or a digit.'),
      );
    const body = kind.bodyOf(draft);
    try {
      return finish(named, draft, await put(named, body, base));
    } catch (error) {
      if (!hasStatus(error, 412)) throw error;
      const current = await find(named);
      // A save of one's own whose answer was lost is no conflict.
      const stored = current && kind.bodyOf(kind.draftOf(current));
      if (edit.unanswered.some((each) => isSame(each, stored)))
        return finish(named, draft, await put(named, body, current));
      if (!name) throw kind.nameTaken();
      if (!shown.current || current?.version === base?.version) throw error;
      await askAbout(base, current);
    }
  }

  /** For a change that is not an edit. After a conflict it can be made again, over what is there now. */
  async function overLatest<T>(method: string, url: string, body?: object): Promise<T> {
    return callExactly<T>(method, url, body, over(edit.latest)).catch(async (error) => {
      if (!hasStatus(error, 412)) throw error;
      replace({ latest: await find(name), answer: undefined });
      throw new Error(t('Someone else has just changed it. Look at their version before you try again.'));
    });
  }

  const data = {
    name,
    edit,
    update,
    form,
    fault,
    faults: faultsIn(fault),
    draft: draftNow(),
    newName: { value: edit.newName, onChange: (newName: string) => update({ newName }) },
    change: (fields: Partial<D>) => update({ unsaved: editing({ ...draftNow(), ...fields }, baseNow()) }),

    save: () =>
      trySave().catch((error) => {
        setFault(error);
        // An earlier "Saved" must not stand beside this refusal.
        dismissToast();
        if (!shown.current)
          toast(t('{name} was not saved: {cause}', { name: name || edit.newName, cause: describeError(error) }), 'bad');
        throw error;
      }),

    async discard() {
      // A save whose answer was lost may have changed what there is to go back to.
      const latest = name ? await find(name).catch(() => edit.latest) : undefined;
      replace({ latest, unsaved: undefined, newName: '' });
      if (name && !latest) go(kind.collection);
    },

    bringBack() {
      const { setAside, unsaved } = edit;
      if (!setAside) return;
      replace({
        unsaved: editing(setAside.draft, baseNow()),
        setAside: unsaved && { draft: unsaved.draft, whose: 'mine' },
      });
    },

    async restore(version: string) {
      const answer = await overLatest<S>('POST', `${urlOf(name)}/restore`, { version });
      const setAside = edit.unsaved ? ({ draft: edit.unsaved.draft, whose: 'mine' } as const) : edit.setAside;
      replace({ latest: answer, answer, unsaved: undefined, setAside });
    },

    async remove() {
      await overLatest('DELETE', urlOf(name));
      forgetEdit(urlOf(name));
      go(kind.collection);
    },
  };
  return { ...loading, data };
}
