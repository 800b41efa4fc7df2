/** @jsxImportSource #inbox */
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { button, problem, tool } from './controls.tsx';
import { body, deadline, title } from './message.tsx';
import { awaitsAck } from './state.ts';
import type { View } from './view.ts';

/** Banners and toasts. As a popover they lie above the page, whatever clips or transforms the bell. */
export function overlay(view: View, banners: InboxItem[]) {
  const { inbox, local, attempt, dropToast } = view;
  const card = (part: string, item: InboxItem, dismiss: () => unknown, passing?: boolean) => (
    // The timer of a passing toast is its animation, which the pointer and the focus pause.
    <div key={part + item.id} class={`card row${passing ? ' passing' : ''}`} part={part} onAnimationEnd={dismiss}>
      <div class="grow">
        {title(view, item)}
        {body(view, item)}
      </div>
      {tool(view, 'close', dismiss)}
    </div>
  );
  return (
    <div popover="manual" role="log" aria-label={view.t.inbox}>
      {local.toasts
        .filter(({ item }) => !item.banner && !awaitsAck(item))
        .map(({ item, stays }) => card('toast', item, () => dropToast(item.id), !stays))}
      {banners
        .filter((item) => !awaitsAck(item))
        .slice(0, 1)
        .map((item) => card('banner', item, () => attempt(inbox.remove(item.id))))}
    </div>
  );
}

/** Asks for one acknowledgement at a time. Putting it off records that it was read, and it returns on the next visit. */
export function acknowledgement(view: View, [item, ...rest]: InboxItem[]) {
  const { inbox, local, t, update, attempt } = view;
  function defer(event: Event) {
    event.preventDefault();
    if (!item) return;
    if (!item.read) void attempt(inbox.markRead(item.id));
    update({ deferred: [...local.deferred, item.id], failed: false });
  }
  return (
    <dialog class="notice" part="notice" aria-labelledby="notice" onCancel={defer}>
      {item && (
        <div key={item.id}>
          {/* The text takes the focus, so that a key pressed for the page acknowledges nothing. */}
          {/* biome-ignore lint/a11y: it scrolls, so the keyboard must reach it */}
          <div class="scroll" tabIndex={0} autofocus>
            <h2 id="notice">{item.link ? title(view, item) : item.title}</h2>
            {deadline(view, item)}
            {body(view, item)}
          </div>
          {problem(local.failed && t.failed)}
          <div class="footer row">
            <small class="grow">{rest.length > 0 && `1 / ${rest.length + 1}`}</small>
            {button(t.later, defer)}
            {/* The second click of a double click would land on the next notice, unread. */}
            {button(t.acknowledge, ({ detail }) => detail < 2 && attempt(inbox.acknowledge(item.id)), 'primary')}
          </div>
        </div>
      )}
    </dialog>
  );
}
