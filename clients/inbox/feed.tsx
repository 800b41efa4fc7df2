/** @jsxImportSource #inbox */
import { button, placeholder } from './controls.tsx';
import { feedItem } from './item.tsx';
import type { View } from './view.ts';

/** As high as the badge and the tabs count. */
export const capped = (count: number) => (count > 99 ? '99+' : count);

function moveBetweenTabs({ key, currentTarget, target }: KeyboardEvent) {
  const tabs = [...(currentTarget as Element).children] as HTMLElement[];
  const at = tabs.indexOf(target as HTMLElement);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
  if (to === undefined) return;
  tabs.at(to)?.focus();
  tabs.at(to)?.click();
}

export function feed(view: View) {
  const { inbox, state, t } = view;
  const { filter = {}, items, count, cursor, categories = [] } = state;
  const unread = new Map(Object.entries(count.categories));
  const listed = categories.filter(({ inbox: shown }) => shown).map(({ id }) => id);
  const names = new Set([undefined, ...listed, ...view.local.met]);

  function loadNearEnd({ currentTarget }: Event) {
    const { scrollTop, scrollHeight, clientHeight } = currentTarget as Element;
    if (cursor && scrollHeight - scrollTop < 2 * clientHeight) inbox.loadMore();
  }

  return [
    <div class="tabs row" role="tablist" aria-label={t.inbox} onKeyDown={moveBetweenTabs}>
      {[...names].map((category) => {
        const selected = category === filter.category;
        const waiting = category ? unread.get(category) : count.unread;
        return (
          <button
            key={category}
            type="button"
            role="tab"
            part="tab"
            aria-selected={selected}
            tabIndex={selected ? 0 : -1}
            onClick={() => inbox.show({ ...filter, category })}
          >
            {category ? t.category(category) : t.all} {!!waiting && <small>{capped(waiting)}</small>}
          </button>
        );
      })}
    </div>,
    <div
      class="scroll"
      role="tabpanel"
      tabIndex={-1}
      aria-label={filter.category ? t.category(filter.category) : t.all}
      onScroll={loadNearEnd}
    >
      {items?.length ? <ul>{items.map((item) => feedItem(view, item))}</ul> : placeholder(view, items)}
      {cursor && button(t.more, inbox.loadMore, 'more')}
    </div>,
  ];
}
