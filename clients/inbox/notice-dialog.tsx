import { AcknowledgeButton } from './acknowledge.tsx';
import { useInbox } from './context.ts';
import { Problem, TextButton } from './controls.tsx';
import { useFocusRecovery, useModal } from './hooks.ts';
import { Deadline, ItemBody, ItemTitle } from './message.tsx';
import type { NoticeQueue } from './notice-queue.ts';

/** Asks for one acknowledgement at a time. Putting it off records that it was read, and it returns on the next visit. */
export function NoticeDialog({ queue }: { queue: NoticeQueue }) {
  const { inbox, t, root, failed, clearOutcome, attempt } = useInbox();
  const { item, count } = queue;
  const dialog = useModal(root, !!item);
  useFocusRecovery(root);

  function defer(event: Event) {
    event.preventDefault();
    if (!item) return;
    clearOutcome();
    if (!item.read) void attempt(inbox.markRead(item.id));
    queue.defer(item);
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
            <small class="grow">{count > 1 && `1 / ${count}`}</small>
            <TextButton onClick={defer}>{t.later}</TextButton>
            <AcknowledgeButton item={item} />
          </div>
        </div>
      )}
    </dialog>
  );
}
