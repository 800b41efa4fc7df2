// Edits outlive a visit to another view, but not the key that made them.
import { onRedraw } from '../redraw.ts';
import { session } from '../session.ts';

/** What is known of one scene, layout or partial. `S` is how the API gives it, and `D` how the editor holds it. */
export interface Edit<S, D> {
  /** As it was last read or saved. */
  latest?: S;
  /** The answer to the last save, until it is dismissed. */
  answer?: S;
  /** `base` is the version that the edit began from. */
  unsaved?: { base?: S; draft: D };
  /** What a conflict or a restore replaced, so that it can be brought back. */
  setAside?: { draft: D; whose: 'mine' | 'theirs' };
  /** What a new one will be called. */
  newName: string;
  /** The bodies of saves that may have worked, though no answer came. */
  unanswered: object[];
  /** Grows when the whole draft is replaced, so that fields which keep text of their own start again. */
  generation: number;
}

let held = { key: session?.key, edits: new Map<string, Edit<unknown, unknown>>() };

function edits() {
  if (held.key !== session?.key) held = { key: session?.key, edits: new Map() };
  return held.edits;
}
onRedraw(edits);

export const hasUnsavedEdits = () => [...edits().values()].some(({ unsaved }) => unsaved);
addEventListener('beforeunload', (event) => hasUnsavedEdits() && event.preventDefault());

const keyOf = (url: string) => `${session?.tenant} ${url}`;

export function editAt<S, D>(url: string): Edit<S, D> {
  if (!edits().has(keyOf(url))) edits().set(keyOf(url), { newName: '', unanswered: [], generation: 0 });
  return edits().get(keyOf(url)) as Edit<S, D>;
}

export const forgetEdit = (url: string) => edits().delete(keyOf(url));
