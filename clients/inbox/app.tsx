import { useLayoutEffect, useReducer, useRef } from 'preact/hooks';
import { Bell } from './bell.tsx';
import type { InboxClient } from './client.ts';
import { InboxContext, type InboxContextValue, type InboxUndo } from './context.ts';
import { useFocusRecovery, useResettingState } from './hooks.ts';
import { isOnSite } from './links.ts';
import { NoticeDialog } from './notice-dialog.tsx';
import { useNoticeQueue } from './notice-queue.ts';
import { Overlay } from './overlay.tsx';
import { Panel } from './panel.tsx';
import type { LoadPreferences } from './preferences-slot.tsx';
import { awaitsAck, type InboxClientState, NOBODY } from './state.ts';
import { type Labels, wordingFor } from './words.ts';

interface InboxAppProps {
  inbox: InboxClient;
  root: ShadowRoot;
  labels?: Labels;
  toasts?: boolean;
  banners?: boolean;
  notices?: boolean;
  loadPreferences: LoadPreferences;
}

const useRerender = () => useReducer<number, void>((renders) => renders + 1, 0)[1];

function useInboxState(inbox: InboxClient) {
  const rerender = useRerender();
  useLayoutEffect(() => inbox.subscribe(() => rerender()), [inbox]);
  return inbox.getState();
}

/** Follows the page's language, and renders each minute to keep "5 minutes ago" true. */
function useWording(host: Element, labels: Labels | undefined, { categories }: InboxClientState) {
  const rerender = useRerender();
  useLayoutEffect(() => {
    const language = new MutationObserver(() => rerender());
    language.observe(document.documentElement, { attributeFilter: ['lang'], subtree: true });
    const clock = setInterval(rerender, 60_000);
    return () => {
      language.disconnect();
      clearInterval(clock);
    };
  }, []);
  const { lang } = host.closest<HTMLElement>('[lang]') ?? document.documentElement;
  return wordingFor(lang || navigator.language, labels, categories);
}

const emit = (host: Element, name: string, detail: unknown) =>
  host.dispatchEvent(new CustomEvent(`belfry-${name}`, { detail, bubbles: true, composed: true, cancelable: true }));

/** Tells the page of the count and of errors. An inbox that goes leaves a count of none. */
function useStateEvents(host: Element, { count, error }: InboxClientState) {
  const reported = useRef(0);
  function report(next: InboxClientState['count']) {
    if (next.unread === reported.current) return;
    reported.current = next.unread;
    emit(host, 'count', next);
  }
  useLayoutEffect(() => report(count), [count]);
  useLayoutEffect(() => () => report(NOBODY.count), []);
  useLayoutEffect(() => {
    if (error) emit(host, 'error', { error });
  }, [error]);
}

/** All that is inside the element's shadow root. */
export function InboxApp(props: InboxAppProps) {
  const { inbox, root, labels, toasts = false, banners = true, notices = true, loadPreferences } = props;
  const state = useInboxState(inbox);
  const t = useWording(root.host, labels, state);
  const [outcome, setOutcome] = useResettingState<{ failed?: true; undo?: InboxUndo }>({}, [state.user]);
  const queue = useNoticeQueue(root, notices ? state.pending : [], state.user);
  const bell = useRef<HTMLButtonElement>(null);
  const clearOutcome = () => setOutcome({});
  useFocusRecovery(root);
  useStateEvents(root.host, state);

  async function attempt(change: Promise<unknown>, undo?: InboxUndo) {
    clearOutcome();
    const ending = await change.then(
      () => ({ undo }),
      () => ({ failed: true as const }),
    );
    // A change that worked does not hide the failure of one beside it.
    if (inbox.getState().user === state.user) setOutcome((others) => ({ ...others, ...ending }));
  }

  const open: InboxContextValue['open'] = (event, item, link) => {
    if (!item.read && !item.snoozedUntil) void attempt(inbox.markRead(item.id));
    const anchor = (event.target as Element).closest('a');
    const { ctrlKey, metaKey, shiftKey } = event as MouseEvent;
    if (!emit(root.host, 'open', { item, link })) event.preventDefault();
    else if (!isOnSite(anchor) || ctrlKey || metaKey || shiftKey) return;
    // What the link leads to shows in this tab, so nothing may stay on top of it.
    inbox.show();
    if (link && awaitsAck(item)) queue.stepAside();
  };

  return (
    <InboxContext value={{ inbox, state, t, root, ...outcome, clearOutcome, attempt, open }}>
      <Bell buttonRef={bell} />
      <Panel anchor={bell} loadPreferences={loadPreferences} />
      <Overlay toasts={toasts} banners={banners ? state.banners : []} />
      <NoticeDialog queue={queue} />
    </InboxContext>
  );
}
