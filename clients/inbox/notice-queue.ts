import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { useResettingState } from './hooks.ts';
import { isOnSite } from './links.ts';

/** The user has followed a notice's link, from the page `from`. Nothing in `keys` may cover what they went to read. */
interface NoticeDetour {
  keys: string[];
  from: string;
  /** The first page to load since, which is where the link led. */
  to?: string;
  at: number;
}

const DETOUR = 'belfry-detour';
const DETOUR_MS = 60_000;

/** A reminder gives an item a new time, and so asks again. */
const keyOf = ({ id, createdAt }: InboxItem) => id + createdAt;

/** It is in local storage because the linked page may open in a new tab. A page can be denied that. */
function storedDetour(): NoticeDetour | undefined {
  try {
    const detour: NoticeDetour = JSON.parse(localStorage[DETOUR]);
    const { from, to = location.href, at } = detour;
    localStorage[DETOUR] = JSON.stringify({ ...detour, to });
    if (to === location.href && to !== from && Date.now() - at < DETOUR_MS) return detour;
  } catch {}
}

/** Chooses the notice to ask about. It keeps its place until it is answered or gone, whatever else arrives. */
export function useNoticeQueue(root: ShadowRoot, pending: InboxItem[], user: string) {
  const [deferred, setDeferred] = useResettingState<string[]>([], [user]);
  const [detour, setDetour] = useResettingState(useMemo(storedDetour, []), [user]);
  const shown = useRef('');
  const asked = pending.filter((each) => ![...deferred, ...(detour?.keys ?? [])].includes(keyOf(each)));
  const item = asked.find(({ id }) => id === shown.current) ?? asked[0];
  shown.current = item?.id ?? '';

  useLayoutEffect(() => {
    const resume = () => location.href === detour?.from && setDetour(undefined);
    addEventListener('popstate', resume);
    return () => removeEventListener('popstate', resume);
  }, [detour]);

  function storeDetour(): NoticeDetour {
    const next = { keys: pending.map(keyOf), from: location.href, at: Date.now() };
    try {
      localStorage[DETOUR] = JSON.stringify(next);
    } catch {}
    return next;
  }

  // Each of these can open a link in a new tab, while this one goes on asking.
  useLayoutEffect(() => {
    const listening = new AbortController();
    const follow = ({ target }: Event) =>
      isOnSite((target as Element).closest('.notice a,.waiting a')) && storeDetour();
    for (const type of ['click', 'auxclick', 'contextmenu']) root.addEventListener(type, follow, listening);
    return () => listening.abort();
  }, [pending]);

  return {
    item,
    count: asked.length,
    defer: (one: InboxItem) => setDeferred([...deferred, keyOf(one)]),
    stepAside: () => setDetour(storeDetour()),
  };
}
export type NoticeQueue = ReturnType<typeof useNoticeQueue>;
