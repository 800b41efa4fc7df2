import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { useInbox } from './context.ts';
import { Problem, TextButton, ToolButton } from './controls.tsx';
import { Feed } from './feed.tsx';
import { useFocusRecovery, useModal, useResettingState } from './hooks.ts';
import { type LoadPreferences, usePreferencesSlot } from './preferences-slot.tsx';
import type { Filter, InboxClientState } from './state.ts';

const GAP = 8;

/** Under the bell, or over it when it is low on the screen, and never off either side. */
function place(dialog: HTMLElement, bell: HTMLElement) {
  const { top, bottom, left, right } = bell.getBoundingClientRect();
  const { clientWidth } = document.documentElement;
  const { offsetWidth, style } = dialog;
  const low = top > innerHeight / 2;
  const x = left < clientWidth / 2 ? left : right - offsetWidth;
  style.setProperty('--x', `${Math.max(GAP, Math.min(x, clientWidth - offsetWidth - GAP))}px`);
  style.setProperty('--y', `${Math.max(0, low ? innerHeight - top : bottom) + GAP}px`);
  dialog.classList.toggle('low', low);
}

/** The categories that the user has had items in, whose tabs stay when their last item goes. */
function useSeenCategories({ user, count, items = [] }: InboxClientState) {
  const seen = useMemo(() => new Set<string>(), [user]);
  for (const name of [...Object.keys(count.categories), ...items.map((item) => item.category)]) seen.add(name);
  return seen;
}

function FeedTools({ filter }: { filter: Filter }) {
  const { inbox, t, attempt } = useInbox();

  async function markAllRead() {
    const marking = inbox.markAllRead(filter.category);
    const ids = (await marking.catch(() => {})) ?? [];
    const run = () => Promise.all(ids.map(inbox.markUnread));
    return attempt(marking, ids[0] ? { text: t.markedRead, run } : undefined);
  }

  return (
    <>
      <select
        aria-label={t.show}
        value={filter.state ?? ''}
        onChange={({ currentTarget: { value } }) =>
          inbox.show({ ...filter, state: (value || undefined) as Filter['state'] })
        }
      >
        <option value="">{t.all}</option>
        {(['unread', 'snoozed', 'archived'] as const).map((name) => (
          <option key={name} value={name}>
            {t[name]}
          </option>
        ))}
      </select>
      {/* It clears the main feed, so it is offered only where that is in sight. */}
      {(filter.state ?? 'unread') === 'unread' && <ToolButton name="markAllRead" onClick={markAllRead} />}
    </>
  );
}

interface PanelProps {
  anchor: RefObject<HTMLElement | null>;
  loadPreferences: LoadPreferences;
}

/** The feed or the preferences, beside `anchor`. It is open while the client shows a feed. */
export function Panel({ anchor, loadPreferences }: PanelProps) {
  const { inbox, state, t, root, failed, undo, attempt, clearOutcome } = useInbox();
  const { filter, error } = state;
  const [inPreferences, setInPreferences] = useResettingState(false, [state.user, !!filter]);
  // These two outlast the views that use them.
  const seenCategories = useSeenCategories(state);
  const preferences = usePreferencesSlot(loadPreferences, inPreferences);
  const dialog = useModal(root, !!filter);
  useFocusRecovery(root);

  useLayoutEffect(() => {
    if (!filter) return;
    const follow = () => dialog.current && anchor.current && place(dialog.current, anchor.current);
    follow();
    addEventListener('resize', follow);
    return () => removeEventListener('resize', follow);
  });

  function close() {
    inbox.show();
    clearOutcome();
  }
  function switchView() {
    if (!inPreferences) inbox.loadPreferences();
    setInPreferences(!inPreferences);
    clearOutcome();
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: this is the click on the backdrop, and Escape does the same
    <dialog
      ref={dialog}
      class="panel"
      part="panel"
      aria-label={t.inbox}
      onClose={close}
      onClick={({ target, currentTarget }) => target === currentTarget && close()}
    >
      {filter && (
        <>
          <div class="header row" part="header">
            <h2 class="grow" tabIndex={-1} autofocus>
              {inPreferences ? t.preferences : t.inbox}
            </h2>
            {!inPreferences && <FeedTools filter={filter} />}
            <ToolButton name={inPreferences ? 'back' : 'preferences'} onClick={switchView} />
            <ToolButton name="close" onClick={close} />
          </div>
          {error ? (
            <Problem text={error === 'unauthorized' ? t.signedOut : t.unreachable}>
              <TextButton onClick={inbox.refresh}>{t.retry}</TextButton>
            </Problem>
          ) : (
            failed && <Problem text={t.failed} />
          )}
          {inPreferences ? preferences : <Feed seenCategories={seenCategories} />}
          <div role="status">
            {undo && (
              <div class="footer row" part="undo">
                <span class="grow">{undo.text}</span>
                <TextButton onClick={() => attempt(undo.run())}>{t.undo}</TextButton>
              </div>
            )}
          </div>
        </>
      )}
    </dialog>
  );
}
