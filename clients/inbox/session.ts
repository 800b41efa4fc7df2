import type { Page } from '../../lambdas/contract/fields.ts';
import type { Categories, Frame, Highlights, InboxCount, InboxItem } from '../../lambdas/contract/inbox.ts';
import type { PreferenceChange, Preferences } from '../../lambdas/contract/preferences.ts';
import type { InboxCall } from './api.ts';
import { type OnNudge, persistently } from './retry.ts';
import type { Filter, InboxClientState, Summary } from './state.ts';
import { joinTabs, type News } from './tabs.ts';

const PAGE = 20;
const MAX_LIMIT = 100;
const POLL_MS = 30_000;
/** However many changes arrive, they are fetched no more often than this. */
const PACE_MS = 500;
/** How long to wait for a frame that is about to cause the same fetch. */
const FRAME_MS = 1500;

export type Alert = (item: InboxItem, strength: NonNullable<Frame['alert']>) => void;
export type RecentListener = (items: InboxItem[]) => void;

export interface Surroundings {
  get(): InboxClientState;
  set(change: Partial<InboxClientState>): void;
  /** Notes how a fetch ended. */
  watch(fetching: Promise<unknown>): Promise<void>;
  address(): Promise<string>;
  onNudge: OnNudge;
  /** Gives who wants to hear of new items now, if anyone does. */
  alerting(): Alert | undefined;
  /** The same for who wants the newest items after each change. */
  following(): RecentListener | undefined;
}

const isHidden = () => !!globalThis.document?.hidden;

/** Keeps one user's state equal to the server's. Frames only say when to fetch, so the count cannot drift. */
export function openSession(name: string, call: InboxCall, signal: AbortSignal, around: Surroundings) {
  const { get, set, watch, onNudge } = around;
  const arrivals = new Map<string, Parameters<Alert>[1]>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let dueAt = Infinity;
  let changedAt = 0;
  let fetchedAt = 0;
  /** Counts the starts and ends of the user's own changes. An answer that overlaps one may be out of date. */
  let edits = 0;
  let editing = 0;
  let wanted = PAGE;
  let staleFeed = true;
  let highlightsKnown = false;
  /** The newest items, as they were last fetched while no feed was shown. */
  let recent: InboxItem[] = [];
  /** Preferences travel one call at a time, so that the last switch pressed is the last to be stored. */
  let turn: Promise<unknown> = Promise.resolve();

  const list = (query: object) =>
    call<Page<InboxItem>>('GET', `inbox?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`);
  function fetchPreferences(method: string, change?: PreferenceChange) {
    const mine = turn.then(async () => set({ preferences: await call<Preferences>(method, 'preferences', change) }));
    turn = mine.catch(() => {});
    return mine;
  }
  const job = (run: (isCurrent: () => boolean) => Promise<unknown>) =>
    persistently(
      async () => {
        const before = edits;
        if (!editing) await watch(run(() => edits === before));
      },
      onNudge,
      signal,
    );

  const syncSummary = job(async (isCurrent) => {
    const at = Date.now();
    const count = await call<InboxCount>('GET', 'inbox/count');
    const { banners, pending } = get();
    // A banner or a notice arrives unread, so the count tells when there is no need to ask.
    const ask = !highlightsKnown || count.highlighted || banners[0] || pending[0];
    const summary = { count, banners, pending, ...(ask && (await call<Highlights>('GET', 'inbox/highlights'))) };
    if (!isCurrent()) return;
    highlightsKnown = true;
    set(summary);
    tell({ at, summary });
  });

  const syncFeed = job(async (isCurrent) => {
    const { filter, items: shown = [], cursor: next } = get();
    const announced = [...arrivals];
    if (!filter && !announced.length && !around.following()) return;
    const anew = staleFeed || !filter;
    const count = filter ? wanted : PAGE;
    let page: Page<InboxItem> = anew ? { items: [] } : { items: shown, cursor: next };
    staleFeed = false;
    try {
      for (let first = anew; first || (page.cursor && page.items.length < count); first = false) {
        const limit = Math.min(MAX_LIMIT, count - page.items.length);
        const { items, cursor } = await list({ ...filter, limit, cursor: page.cursor });
        page = { items: [...new Map([...page.items, ...items].map((item) => [item.id, item])).values()], cursor };
      }
    } catch (error) {
      staleFeed ||= anew;
      throw error;
    }
    if (filter && filter === get().filter && isCurrent()) set({ cursor: undefined, ...page });
    recent = filter ? [] : page.items;
    if (!filter) around.following()?.(recent);
    for (const [id, strength] of announced) {
      const item = page.items.find((each) => each.id === id);
      if (item && !item.read) around.alerting()?.(item, strength);
      arrivals.delete(id);
    }
  });

  function cancel() {
    clearTimeout(timer);
    dueAt = Infinity;
  }

  function sync() {
    cancel();
    fetchedAt = Date.now();
    staleFeed = true;
    void syncSummary();
    if (!isHidden()) void syncFeed();
  }

  /** A hidden tab waits, because another will most likely fetch first and share the answer. */
  function syncIn(ms: number, at = Date.now()) {
    changedAt = at;
    const wait = isHidden() ? ms + FRAME_MS * (1 + Math.random()) : ms;
    if (Date.now() + wait >= dueAt || signal.aborted) return;
    cancel();
    dueAt = Date.now() + wait;
    timer = setTimeout(sync, wait);
  }

  function hear({ at, live, frame, summary }: News<Summary>) {
    if (summary) {
      // With no socket, this is also how a tab learns of what the user did in another.
      if (at < changedAt || editing || (!isHidden() && get().live)) return;
      if (isHidden()) cancel();
      changedAt = at;
      return set(summary);
    }
    if (frame?.id && frame.alert && around.alerting() && !isHidden()) arrivals.set(frame.id, frame.alert);
    set({ live });
    // Nothing is fetched while the first socket is opening, since the same fetch must follow it.
    if (frame || !fetchedAt) syncIn(Math.max(0, PACE_MS - Math.abs(Date.now() - fetchedAt)), at);
  }

  const tell = joinTabs(name, around.address, hear, onNudge, signal);
  const poll = setInterval(() => {
    const { live, items = [], banners, pending } = get();
    // Nothing is pushed when an item expires.
    const expired = [...items, ...recent, ...banners, ...pending].some(({ expiresAt = '' }) => {
      const time = Date.parse(expiresAt);
      return time > fetchedAt && time < Date.now();
    });
    if (!isHidden() && (!live || expired)) sync();
  }, POLL_MS);
  signal.addEventListener('abort', () => {
    cancel();
    clearInterval(poll);
  });
  onNudge(sync, signal);
  syncIn(FRAME_MS);

  return {
    loadCategories: persistently(
      async () => {
        if (get().categories) return;
        const { items, timezone } = await call<Categories>('GET', 'preferences/categories');
        set({ categories: items, timezone });
      },
      onNudge,
      signal,
    ),
    loadPreferences: persistently(() => watch(fetchPreferences('GET')), onNudge, signal),
    changePreferences: (change: PreferenceChange) => fetchPreferences('PATCH', change),
    show(filter?: Filter) {
      const opening = !get().filter;
      wanted = PAGE;
      staleFeed = true;
      set({ filter, items: undefined, cursor: undefined });
      if (filter) void (opening ? sync() : syncFeed());
    },
    loadMore() {
      wanted = (get().items?.length ?? 0) + PAGE;
      void syncFeed();
    },
    /** Gives the ids of what it marked, unless there were too many to list. */
    async markAllRead(category?: string) {
      const { items, cursor } = await list({ state: 'unread', category, limit: MAX_LIMIT });
      await this.change({}, 'POST', 'inbox/read-all', { category });
      return cursor ? undefined : items.map(({ id }) => id);
    },
    /** Shows a change at once, makes it, and then fetches the truth whether or not it worked. */
    async change(foreseen: Partial<InboxClientState>, method: string, path: string, body?: object) {
      const before = get();
      const began = ++edits;
      const lastFetch = fetchedAt;
      editing++;
      set(foreseen);
      try {
        await call(method, path, body);
      } catch (error) {
        const { items, count, banners, pending, filter } = before;
        if (edits === began && filter === get().filter) set({ items, count, banners, pending });
        throw error;
      } finally {
        edits++;
        editing--;
        syncIn(get().live && fetchedAt === lastFetch ? FRAME_MS : 0);
      }
    },
  };
}
