import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { AcknowledgeButton } from './acknowledge.tsx';
import { useInbox } from './context.ts';
import { TextButton, ToolButton } from './controls.tsx';
import { Deadline, ItemBody, ItemTitle } from './message.tsx';
import { awaitsAck } from './state.ts';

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

/** The actions that take a second press: until when, and whether for good. */
export type ItemQuestion = 'snooze' | 'remove';

interface FeedItemProps {
  item: InboxItem;
  question?: ItemQuestion;
  onAsk(question?: ItemQuestion): void;
}

export function FeedItem({ item, question, onAsk }: FeedItemProps) {
  const { inbox, t, attempt } = useInbox();
  const { id, read, sender, archived, snoozedUntil } = item;
  const waiting = awaitsAck(item);
  const [reading, shelving] = [read ? 'markUnread' : 'markRead', archived ? 'unarchive' : 'archive'] as const;
  const from = typeof sender === 'string' ? sender : sender?.name;
  const note = snoozedUntil
    ? t.until.replace('#', t.date(snoozedUntil))
    : item.acknowledgedAt
      ? t.acknowledged
      : from || t.category(item.category);

  const toggle = (name: ItemQuestion) => onAsk(question === name ? undefined : name);
  /** With `text`, which says what was done, the change can be undone. */
  function answer(change: Promise<unknown>, text?: string) {
    onAsk(undefined);
    return attempt(change, text ? { text, run: putBack } : undefined);
  }
  async function putBack() {
    if (archived) return inbox.archive(id);
    // This also ends a snooze, and takes an item out of the archive.
    await inbox.markUnread(id);
    if (snoozedUntil && Date.parse(snoozedUntil) > Date.now()) await inbox.snooze(id, new Date(snoozedUntil));
    else if (read) await inbox.markRead(id);
  }

  return (
    <li class={`item ${item.priority}${waiting ? ' waiting' : ''}`} part={read ? 'item' : 'item unread'}>
      {!read && <span class="dot" role="img" aria-label={t.unread} />}
      <ItemTitle item={item} />
      <ItemBody item={item} />
      {waiting && (
        <div class="actions row">
          <AcknowledgeButton item={item} />
          <Deadline item={item} />
        </div>
      )}
      <div class="meta row">
        <small class="grow">
          <time dateTime={item.createdAt} title={t.date(item.createdAt)}>
            {t.ago(item.createdAt)}
          </time>
          {` · ${note}`}
        </small>
        {!waiting && (
          <>
            {snoozedUntil ? (
              <ToolButton name="unsnooze" onClick={() => answer(inbox.markUnread(id), t.restored)} />
            ) : (
              <ToolButton name={reading} onClick={() => attempt(inbox[reading](id))} />
            )}
            {!archived && (
              <ToolButton name="snooze" expanded={question === 'snooze'} onClick={() => toggle('snooze')} />
            )}
            <ToolButton
              name={shelving}
              onClick={() => answer(inbox[shelving](id), archived ? t.restored : t.archived)}
            />
            <ToolButton name="remove" expanded={question === 'remove'} onClick={() => toggle('remove')} />
          </>
        )}
      </div>
      {question && (
        <div class="actions choices row">
          {question === 'snooze' ? (
            SNOOZES.map(([name, until]) => (
              <TextButton key={name} onClick={() => answer(inbox.snooze(id, until()), t.snoozed)}>
                {t[name]}
              </TextButton>
            ))
          ) : (
            <TextButton kind="danger" onClick={() => answer(inbox.remove(id))}>
              {t.confirm}
            </TextButton>
          )}
        </div>
      )}
    </li>
  );
}
