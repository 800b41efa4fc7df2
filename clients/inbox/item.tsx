/** @jsxImportSource #inbox */
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { button, tool } from './controls.tsx';
import { body, deadline, title } from './message.tsx';
import { awaitsAck } from './state.ts';
import type { View } from './view.ts';

function morningIn(days: number): Date {
  const date = new Date();
  date.setHours(24 * days + 9, 0, 0, 0);
  return date;
}

const SNOOZES = [
  ['hour', () => new Date(Date.now() + 3_600_000)],
  ['tomorrow', () => morningIn(1)],
  ['week', () => morningIn(7 - ((new Date().getDay() + 6) % 7))],
] as const;

export function feedItem(view: View, item: InboxItem) {
  const { inbox, local, t, attempt, update } = view;
  const { id, read, sender } = item;
  const asking = local.asking?.[0] === id && local.asking[1];
  const waiting = awaitsAck(item);
  const [reading, shelving] = [read ? 'markUnread' : 'markRead', item.archived ? 'unarchive' : 'archive'] as const;
  const from = typeof sender === 'string' ? sender : sender?.name;

  const question = (name: 'snooze' | 'remove') =>
    tool(view, name, () => update({ asking: asking === name ? undefined : [id, name] }), asking === name);
  function answer(change: Promise<unknown>) {
    update({ asking: undefined });
    return attempt(change);
  }

  return (
    <li key={id} class={`item ${item.priority}`} part={read ? 'item' : 'item unread'}>
      {!read && <span class="dot" role="img" aria-label={t.unread} />}
      {title(view, item)}
      {body(view, item)}
      {waiting && (
        <div class="actions row">
          {button(t.acknowledge, () => attempt(inbox.acknowledge(id)), 'primary')}
          {deadline(view, item)}
        </div>
      )}
      <div class="meta row">
        <small class="grow">
          <time dateTime={item.createdAt} title={t.date(item.createdAt)}>
            {t.ago(item.createdAt)}
          </time>
          {` · ${item.acknowledgedAt ? t.acknowledged : from || t.category(item.category)}`}
        </small>
        {!waiting && [
          tool(view, reading, () => attempt(inbox[reading](id))),
          !item.archived && question('snooze'),
          tool(view, shelving, () => attempt(inbox[shelving](id))),
          question('remove'),
        ]}
      </div>
      {asking && (
        <div class="actions choices row">
          {asking === 'snooze'
            ? SNOOZES.map(([name, until]) => button(t[name], () => answer(inbox.snooze(id, until()))))
            : button(t.confirm, () => answer(inbox.remove(id)), 'danger')}
        </div>
      )}
    </li>
  );
}
