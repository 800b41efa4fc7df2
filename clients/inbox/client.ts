import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import type { PreferenceChange } from '../../lambdas/contract/preferences.ts';
import { type ApiOptions, type CallError, createApi } from './api.ts';
import { createNudges, persistently } from './retry.ts';
import { type Alert, openSession, type RecentListener } from './session.ts';
import { watchSignOut } from './sign-out.ts';
import { type Filter, foresee, type InboxClientState, NOBODY } from './state.ts';

export type InboxClient = ReturnType<typeof createInbox>;

// Their names in the entry `belfry/inbox/client`.
export type { Filter as InboxFilter, InboxClient as Inbox, InboxClientState as InboxState, InboxItem };

/** One user's inbox, kept up to date, with no user interface. It connects at once, and stays so until `close`. */
export function createInbox(options: ApiOptions) {
  const life = new AbortController();
  const listeners = new Set<(state: InboxClientState) => void>();
  const { nudge, onNudge } = createNudges();
  let state = NOBODY;
  let session: ReturnType<typeof openSession> | undefined;
  let alert: Alert | undefined;
  let recent: RecentListener | undefined;

  function set(change: Partial<InboxClientState>, base = state) {
    state = { ...base, ...change };
    // Later and apart, so that a listener can neither interrupt the client nor break it by throwing.
    for (const listener of listeners) queueMicrotask(() => listeners.has(listener) && listener(state));
  }

  const watching = (update: typeof set) => (fetching: Promise<unknown>) =>
    fetching.then(
      () => void (state.error && update({ error: undefined })),
      (error: CallError) => {
        update({ error: error.status === 401 ? 'unauthorized' : 'unreachable' });
        throw error;
      },
    );

  const api = createApi(options, (user, call, signal) => {
    const { filter, user: left } = state;
    if (left) tell?.({ user, left });
    const update: typeof set = (change) => void (signal.aborted || set(change));
    set({ user, filter }, NOBODY);
    session = undefined;
    if (!user) return;
    session = openSession(`belfry ${options.apiUrl} ${user}`, call, signal, {
      get: () => state,
      set: update,
      watch: watching(update),
      onNudge,
      alerting: () => alert,
      following: () => recent,
      // The call also renews a token that has expired.
      address: async () =>
        `${(await call<{ socketUrl: string }>('GET', 'inbox/session')).socketUrl}?token=${api.token()}`,
    });
    if (filter) show(filter);
  });
  const otherTabs = {
    user: () => state.user,
    recheck: () => api.renewable && api.renew().catch(() => {}),
    signOut() {
      // A tab that can ask for a token goes by the answer.
      if (api.renewable) return;
      api.setToken();
      set({ error: 'unauthorized' });
    },
  };
  const tell = globalThis.document && watchSignOut(`belfry ${options.apiUrl}`, otherTabs, life);
  const signIn = persistently(
    async () => {
      if (state.user) return;
      await watching(set)(api.renew());
      set({ signingIn: false });
      tell?.({ user: state.user });
    },
    onNudge,
    life.signal,
  );

  function show(filter?: Filter) {
    if (!session) return set({ filter });
    session.show(filter);
    if (filter) void session.loadCategories();
  }

  const act = async (id: string, verb: string, change?: Partial<InboxItem>, body?: object) =>
    session?.change(
      foresee(state, id, change),
      verb ? 'POST' : 'DELETE',
      `inbox/${encodeURIComponent(id)}${verb}`,
      body,
    );

  const resume = () => document.hidden || nudge();
  if (globalThis.document) {
    addEventListener('online', nudge, life);
    document.addEventListener('visibilitychange', resume, life);
  }
  api.setToken(options.token);
  if (api.renewable) {
    set({ signingIn: !state.user });
    onNudge(signIn, life.signal);
    void signIn();
  }

  return {
    /** A new object after each change. */
    getState: () => state,
    /** Gives a function that unsubscribes. */
    subscribe(listener: (state: InboxClientState) => void) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    /** Sets who hears of each new item while the tab is in view. That costs a request when no feed is shown. */
    onAlert(listener?: Alert) {
      alert = listener;
    },
    /** Sets who gets the newest items after each change while no feed is shown, to see what became of an alert. */
    onRecent(listener?: RecentListener) {
      recent = listener;
    },
    /** Keeps this feed in `items`, or none. */
    show,
    loadMore: () => session?.loadMore(),
    refresh: () => void nudge(),
    markRead: (id: string) => act(id, '/read', { read: true }),
    markUnread: (id: string) => act(id, '/unread', { read: false, archived: false, snoozedUntil: undefined }),
    archive: (id: string) => act(id, '/archive', { read: true, archived: true, snoozedUntil: undefined }),
    unarchive: (id: string) => act(id, '/unarchive', { archived: false }),
    snooze: (id: string, until: Date) => act(id, '/snooze', { read: false, snoozedUntil: until.toJSON() }, { until }),
    /** Deletes a notification, or dismisses an announcement. */
    remove: (id: string) => act(id, ''),
    acknowledge: (id: string) => act(id, '/ack', { read: true, acknowledgedAt: new Date().toISOString() }),
    /** Gives the ids that it marked, for an undo, if there were no more than 100. */
    markAllRead: async (category?: string) => session?.markAllRead(category),
    loadPreferences() {
      void session?.loadCategories();
      void session?.loadPreferences();
    },
    changePreferences: async (change: PreferenceChange) => session?.changePreferences(change),
    /** Another user's token, or none, empties the state at once. */
    setToken(token?: string) {
      if (life.signal.aborted) return;
      api.setToken(token);
      if (state.error || !state.user) nudge();
    },
    close() {
      listeners.clear();
      if (state.user) tell?.({});
      life.abort();
      api.setToken();
    },
  };
}
