/** @jsxImportSource #inbox */
import { button, problem, tool } from './controls.tsx';
import { capped, feed } from './feed.tsx';
import { icon } from './icons.tsx';
import { preferences } from './preferences.tsx';
import type { Filter } from './state.ts';
import type { View } from './view.ts';

export function bell({ inbox, state: { count, filter }, t }: View) {
  const unread = count.unread ? t.unreadCount.replace('#', `${capped(count.unread)}`) : '';
  return [
    <button
      type="button"
      class="tool bell"
      part="bell"
      aria-label={unread ? `${t.inbox}, ${unread}` : t.inbox}
      aria-haspopup="dialog"
      aria-expanded={!!filter}
      onClick={() => inbox.show({})}
    >
      <slot>{icon('bell')}</slot>
      {unread && <span part="badge">{capped(count.unread)}</span>}
    </button>,
    <span class="spoken" role="status">
      {unread}
    </span>,
  ];
}

export function panel(view: View) {
  const { inbox, state, local, t, update, attempt } = view;
  const { filter, error } = state;
  const { settings } = local;

  function close() {
    inbox.show();
    update({ settings: false, asking: undefined, failed: false });
  }
  function turn() {
    if (!settings) inbox.loadPreferences();
    update({ settings: !settings, failed: false });
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: this is the click on the backdrop, and Escape does the same
    <dialog
      class="panel"
      part="panel"
      aria-label={t.inbox}
      onClose={close}
      onClick={({ target, currentTarget }) => target === currentTarget && close()}
    >
      {filter && [
        <div class="header row" part="header">
          <h2 class="grow" tabIndex={-1} autofocus>
            {settings ? t.preferences : t.inbox}
          </h2>
          {!settings && [
            <select
              aria-label={t.show}
              onChange={({ currentTarget: { value } }) =>
                inbox.show({ ...filter, state: (value || undefined) as Filter['state'] })
              }
            >
              {([undefined, 'unread', 'archived'] as const).map((each) => (
                <option value={each ?? ''} selected={each === filter.state}>
                  {t[each ?? 'all']}
                </option>
              ))}
            </select>,
            tool(view, 'markAllRead', () => attempt(inbox.markAllRead(filter.category))),
          ]}
          {tool(view, settings ? 'back' : 'preferences', turn)}
          {tool(view, 'close', close)}
        </div>,
        error
          ? problem(error === 'unauthorized' ? t.signedOut : t.unreachable, button(t.retry, inbox.refresh))
          : problem(local.failed && t.failed),
        settings ? preferences(view) : feed(view),
      ]}
    </dialog>
  );
}
