import { Fragment } from 'preact';
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { useInbox } from './context.ts';
import { anchorFor } from './links.ts';
import { Markdown } from './markdown.tsx';

interface ItemContentProps {
  item: InboxItem;
  /** Called when the title or one of the links is pressed. */
  onOpen?(): void;
}

function useOpen({ item, onOpen }: ItemContentProps) {
  const { open } = useInbox();
  return (event: Event, link?: string) => {
    onOpen?.();
    open(event, item, link);
  };
}

function parseObject(json: string): object | undefined {
  try {
    const value = JSON.parse(json);
    if (value.constructor === Object) return value;
  } catch {}
}

/** An object's fields as a list, and anything else as text. */
function JsonFields({ text }: { text: string }) {
  const fields = parseObject(text);
  if (!fields) return text;
  return (
    <dl>
      {Object.entries(fields).map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === 'string' ? value : JSON.stringify(value)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

interface ItemLinkProps {
  part: 'title' | 'button';
  label: string;
  link?: string;
  onOpen(event: Event, link?: string): void;
}

/** A link if that is safe. Otherwise a button, which marks the item read and leaves the rest to the page. */
function ItemLink({ part, label, link, onOpen }: ItemLinkProps) {
  const anchor = anchorFor(link);
  const Tag = anchor ? 'a' : 'button';
  return (
    <Tag class={part} part={part} dir="auto" {...anchor} onClick={(event: Event) => onOpen(event, link)}>
      {label}
    </Tag>
  );
}

export function ItemTitle(props: ItemContentProps) {
  const open = useOpen(props);
  return <ItemLink part="title" label={props.item.title} link={props.item.link} onOpen={open} />;
}

/** An item's body and action links, the same in the feed, a toast, a banner and the dialog. */
export function ItemBody(props: ItemContentProps) {
  const { body, contentType, actions = [] } = props.item;
  const open = useOpen(props);
  function follow(event: Event) {
    const anchor = (event.target as Element).closest('a');
    if (anchor) open(event, anchor.href);
  }
  return (
    <>
      {/* biome-ignore lint/a11y: it only hears the clicks on the links inside, which the keyboard makes too */}
      <div class="body" part="body" dir="auto" onClick={follow}>
        {contentType === 'markdown' ? (
          <Markdown text={body} />
        ) : contentType === 'json' ? (
          <JsonFields text={body} />
        ) : (
          body
        )}
      </div>
      <div class="actions row">
        {actions.map(({ label, link }, position) => (
          <ItemLink key={position} part="button" label={label} link={link} onOpen={open} />
        ))}
      </div>
    </>
  );
}

export function Deadline({ item }: { item: InboxItem }) {
  const { t } = useInbox();
  return item.deadline ? <small class="due">{t.due.replace('#', t.date(item.deadline))}</small> : null;
}
