/** @jsxImportSource #inbox */
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { anchorFor } from './links.ts';
import { markdown } from './markdown.tsx';
import type { View } from './view.ts';

function fields(json: string) {
  try {
    const value = JSON.parse(json);
    return (
      value.constructor === Object && (
        <dl>
          {Object.entries(value).map(([name, each]) => [
            <dt>{name}</dt>,
            <dd>{typeof each === 'string' ? each : JSON.stringify(each)}</dd>,
          ])}
        </dl>
      )
    );
  } catch {}
}

/** A link if that is safe. Otherwise a button, which marks the item read and leaves the rest to the page. */
function opener(view: View, item: InboxItem, part: 'title' | 'button', label: string, link?: string) {
  const anchor = anchorFor(link);
  const Tag = anchor ? 'a' : 'button';
  return (
    <Tag class={part} part={part} dir="auto" {...anchor} onClick={(event: Event) => view.open(event, item, link)}>
      {label}
    </Tag>
  );
}

export const title = (view: View, item: InboxItem) => opener(view, item, 'title', item.title, item.link);

/** An item's body and action links, the same in the feed, a toast, a banner and the dialog. */
export function body(view: View, item: InboxItem) {
  const { body: text, contentType, actions = [] } = item;
  function follow(event: Event) {
    const anchor = (event.target as Element).closest('a');
    if (anchor) view.open(event, item, anchor.href);
  }
  return [
    // biome-ignore lint/a11y: it only hears the clicks on the links inside, which the keyboard makes too
    <div class="body" part="body" dir="auto" onClick={follow}>
      {contentType === 'markdown' ? markdown(text) : (contentType === 'json' && fields(text)) || text}
    </div>,
    <div class="actions row">{actions.map(({ label, link }) => opener(view, item, 'button', label, link))}</div>,
  ];
}

export const deadline = ({ t }: View, item: InboxItem) =>
  item.deadline && <small class="due">{t.due.replace('#', t.date(item.deadline))}</small>;
