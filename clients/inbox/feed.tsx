import { capped } from './bell.tsx';
import { useInbox } from './context.ts';
import { Placeholder, TextButton } from './controls.tsx';
import { useFocusRecovery, useResettingState } from './hooks.ts';
import { FeedItem, type ItemQuestion } from './item.tsx';

function moveBetweenTabs({ key, currentTarget, target }: KeyboardEvent) {
  const tabs = [...(currentTarget as Element).children] as HTMLElement[];
  const at = tabs.indexOf(target as HTMLElement);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
  if (to === undefined) return;
  tabs.at(to)?.focus();
  tabs.at(to)?.click();
}

function CategoryTabs({ seen }: { seen: Iterable<string> }) {
  const { inbox, state, t } = useInbox();
  const { filter = {}, count, categories = [] } = state;
  const unread = new Map(Object.entries(count.categories));
  const listed = categories.filter(({ inbox: shown }) => shown).map(({ id }) => id);
  return (
    <div class="tabs row" role="tablist" aria-label={t.inbox} onKeyDown={moveBetweenTabs}>
      {[...new Set([undefined, ...listed, ...seen])].map((category) => {
        const selected = category === filter.category;
        const waiting = category ? unread.get(category) : count.unread;
        return (
          <button
            key={category ?? ''}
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
    </div>
  );
}

export function Feed({ seenCategories }: { seenCategories: Iterable<string> }) {
  const { inbox, state, t, root } = useInbox();
  const { user, filter = {}, items, cursor } = state;
  // One item at a time shows its snooze times or its delete button.
  const [asking, setAsking] = useResettingState<{ id: string; question?: ItemQuestion } | null>(null, [user]);
  useFocusRecovery(root);

  function loadNearEnd({ currentTarget }: Event) {
    const { scrollTop, scrollHeight, clientHeight } = currentTarget as Element;
    if (cursor && scrollHeight - scrollTop < 2 * clientHeight) inbox.loadMore();
  }

  return (
    <>
      <CategoryTabs seen={seenCategories} />
      <div
        class="scroll"
        role="tabpanel"
        tabIndex={-1}
        aria-label={filter.category ? t.category(filter.category) : t.all}
        onScroll={loadNearEnd}
      >
        {items?.length ? (
          <ul>
            {items.map((item) => (
              <FeedItem
                key={item.id}
                item={item}
                question={asking?.id === item.id ? asking.question : undefined}
                onAsk={(question) => setAsking({ id: item.id, question })}
              />
            ))}
          </ul>
        ) : (
          <Placeholder loaded={!!items} />
        )}
        {cursor && (
          <TextButton kind="more" onClick={inbox.loadMore}>
            {t.more}
          </TextButton>
        )}
      </div>
    </>
  );
}
