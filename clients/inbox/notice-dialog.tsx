import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { useInbox } from './context.ts';
import { Problem, TextButton } from './controls.tsx';
import { useFocusRecovery, useModal, useResettingState } from './hooks.ts';
import { Deadline, ItemBody, ItemTitle } from './message.tsx';

/** Asks for one acknowledgement at a time. Putting it off records that it was read, and it returns on the next visit. */
export function NoticeDialog({ pending }: { pending: InboxItem[] }) {
  const { inbox, state, t, root, failed, clearFailure, attempt } = useInbox();
  const [deferred, setDeferred] = useResettingState<string[]>([], [state.user]);
  const asked = pending.filter(({ id }) => !deferred.includes(id));
  const [item] = asked;
  const dialog = useModal(!!item);
  useFocusRecovery(root);

  function defer(event: Event) {
    event.preventDefault();
    if (!item) return;
    clearFailure();
    if (!item.read) void attempt(inbox.markRead(item.id));
    setDeferred([...deferred, item.id]);
  }

  return (
    <dialog ref={dialog} class="notice" part="notice" aria-labelledby="notice" onCancel={defer}>
      {item && (
        <div key={item.id}>
          {/* The text takes the focus, so that a key pressed for the page acknowledges nothing. */}
          {/* biome-ignore lint/a11y: it scrolls, so the keyboard must reach it */}
          <div class="scroll" tabIndex={0} autofocus>
            <h2 id="notice">{item.link ? <ItemTitle item={item} /> : item.title}</h2>
            <Deadline item={item} />
            <ItemBody item={item} />
          </div>
          {failed && <Problem text={t.failed} />}
          <div class="footer row">
            <small class="grow">{asked.length > 1 && `1 / ${asked.length}`}</small>
            <TextButton onClick={defer}>{t.later}</TextButton>
            {/* The second click of a double click would land on the next notice, unread. */}
            <TextButton kind="primary" onClick={({ detail }) => detail < 2 && attempt(inbox.acknowledge(item.id))}>
              {t.acknowledge}
            </TextButton>
          </div>
        </div>
      )}
    </dialog>
  );
}
