import { useLayoutEffect, useRef } from 'preact/hooks';
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { useInbox } from './context.ts';
import { ToolButton } from './controls.tsx';
import { useFocusRecovery, useResettingState } from './hooks.ts';
import { ItemBody, ItemTitle } from './message.tsx';
import { awaitsAck } from './state.ts';

const MAX_TOASTS = 3;

interface OverlayCardProps {
  part: 'toast' | 'banner';
  item: InboxItem;
  /** It dismisses itself. The timer is its animation, which the pointer and the focus pause. */
  passing?: boolean;
  onOpen?(): void;
  onDismiss(): void;
}

const OverlayCard = ({ part, item, passing, onOpen, onDismiss }: OverlayCardProps) => (
  <div class={`card row${passing ? ' passing' : ''}`} part={part} onAnimationEnd={onDismiss}>
    <div class="grow">
      <ItemTitle item={item} onOpen={onOpen} />
      <ItemBody item={item} onOpen={onOpen} />
    </div>
    <ToolButton name="close" onClick={onDismiss} />
  </div>
);

/** New items, while the panel is closed. Each goes once it is read, put away, recalled or expired. */
function Toasts({ enabled }: { enabled: boolean }) {
  const { inbox, state, root } = useInbox();
  const [toasts, setToasts] = useResettingState<{ item: InboxItem; stays: boolean }[]>(
    [],
    [state.user, !!state.filter],
  );
  const drop = (id: string) => setToasts((all) => all.filter(({ item }) => item.id !== id));
  const refresh = (recent: InboxItem[]) =>
    setToasts((all) =>
      all.flatMap((toast) =>
        recent.filter(({ id, read }) => id === toast.item.id && !read).map((item) => ({ ...toast, item })),
      ),
    );
  useFocusRecovery(root);
  useLayoutEffect(() => void (toasts[0] || inbox.onRecent()));

  useLayoutEffect(() => {
    if (!enabled) return;
    inbox.onAlert((item, strength) => {
      if (strength === 'silent' || item.banner || awaitsAck(item) || inbox.getState().filter) return;
      inbox.onRecent(refresh);
      drop(item.id);
      setToasts((others) => [...others, { item, stays: strength === 'persistent' }].slice(-MAX_TOASTS));
    });
    return () => inbox.onAlert();
  }, [inbox, enabled]);

  return toasts.map(({ item, stays }) => (
    <OverlayCard
      key={item.id}
      part="toast"
      item={item}
      passing={!stays}
      onOpen={() => drop(item.id)}
      onDismiss={() => drop(item.id)}
    />
  ));
}

/** Toasts and a banner. As a popover they lie above the page, whatever clips or transforms the bell. */
export function Overlay({ toasts, banners }: { toasts: boolean; banners: InboxItem[] }) {
  const { inbox, t, attempt } = useInbox();
  const popover = useRef<HTMLDivElement>(null);
  const banner = banners.find((item) => !awaitsAck(item));
  // After every render, because moving the element in its page hides a popover.
  useLayoutEffect(() => void popover.current?.togglePopover?.(true));
  return (
    <div ref={popover} popover="manual" role="log" aria-label={t.inbox}>
      <Toasts enabled={toasts} />
      {banner && (
        <OverlayCard key={banner.id} part="banner" item={banner} onDismiss={() => attempt(inbox.remove(banner.id))} />
      )}
    </div>
  );
}
