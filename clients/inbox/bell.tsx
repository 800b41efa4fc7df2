import type { Ref } from 'preact';
import { useInbox } from './context.ts';
import { Icon } from './icons.tsx';

/** As high as the badge and the tabs count. */
export const capped = (count: number) => (count > 99 ? '99+' : `${count}`);

export function Bell({ buttonRef }: { buttonRef: Ref<HTMLButtonElement> }) {
  const { inbox, state, t } = useInbox();
  const { count, filter } = state;
  const unread = count.unread ? t.unreadCount.replace('#', capped(count.unread)) : '';
  return (
    <>
      <button
        ref={buttonRef}
        type="button"
        class="tool bell"
        part="bell"
        aria-label={unread ? `${t.inbox}, ${unread}` : t.inbox}
        aria-haspopup="dialog"
        aria-expanded={!!filter}
        onClick={() => inbox.show({})}
      >
        <slot>
          <Icon name="bell" />
        </slot>
        {unread && <span part="badge">{capped(count.unread)}</span>}
      </button>
      <span class="spoken" role="status">
        {unread}
      </span>
    </>
  );
}
