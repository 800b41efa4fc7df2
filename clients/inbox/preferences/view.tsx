// Loaded on demand. The stack serves it apart, with a Preact of its own, to scripts that browsers have kept for a day:
// so it shares no component or hook with them, and `createView` and what it is given must stay compatible.
import { render } from 'preact';
import type { PreferenceChange } from '../../../lambdas/contract/preferences.ts';
import type { InboxContextValue } from '../context.ts';
import { PreferencesForm } from './form.tsx';
import css from './preferences.css';

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

/** Gives the function that draws one user's preferences. */
export function createView() {
  /** The values that are on their way to the server, by the name of their control, so that they show at once. */
  const unsaved = new Map<string, { value: unknown }>();
  let redraw = () => {};

  return (slot: HTMLElement, context: InboxContextValue) => {
    const { root, inbox, attempt } = context;
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    const shown = <T,>(name: string, stored: T) => (unsaved.has(name) ? (unsaved.get(name)?.value as T) : stored);
    async function save(name: string, value: unknown, change: PreferenceChange) {
      const mine = { value };
      unsaved.set(name, mine);
      redraw();
      await attempt(inbox.changePreferences(change));
      // A later value of the same control stays until its own answer.
      if (unsaved.get(name) === mine) unsaved.delete(name);
      redraw();
    }
    redraw = () => render(<PreferencesForm state={inbox.getState()} t={context.t} shown={shown} save={save} />, slot);
    redraw();
  };
}
