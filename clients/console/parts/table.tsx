import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Page } from '../../../lambdas/contract/fields.ts';
import { get, type QueryParams } from '../api.ts';
import { useChange, useLoad } from '../loading.ts';
import { formatNumber } from '../words/format.ts';
import { t } from '../words/translate.ts';
import { Button } from './button.tsx';
import { Loaded } from './states.tsx';

export type Column<T> = [heading: string, cell: (row: T) => ComponentChildren, kind?: 'number' | 'wide'];

interface Shape<T> {
  label: string;
  columns: Column<T>[];
  actions?(row: T): ComponentChildren;
  empty?: ComponentChildren;
}

/** On a phone each row becomes a block, and each cell shows its `data-label`. */
export function Table<T>({ label, columns, actions, empty, rows }: Shape<T> & { rows: T[] }) {
  if (!rows.length) return <>{empty}</>;
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map(([heading, , kind]) => (
            <th key={heading} scope="col" class={kind}>
              {heading}
            </th>
          ))}
          {actions && (
            <th scope="col">
              <span class="unseen">{t('Actions')}</span>
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={(row as { id?: string }).id ?? index}>
            {columns.map(([heading, cell, kind]) => (
              <td key={heading} data-label={heading} class={kind}>
                <div>{cell(row) ?? '–'}</div>
              </td>
            ))}
            {actions && (
              <td class="row-actions">
                <div class="actions">{actions(row)}</div>
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

const PAGE_SIZE = 25;
const EMPTY_PAGES_SKIPPED = 10;

/** A filtered list may answer with an empty page that is not its last. */
export async function fetchPage<T>(path: string, query: QueryParams): Promise<Page<T>> {
  let page = await get<Page<T>>(path, query);
  for (let skipped = 0; !page.items.length && page.cursor && skipped < EMPTY_PAGES_SKIPPED; skipped++)
    page = await get(path, { ...query, cursor: page.cursor });
  return page;
}

const PAGES_COUNTED = 10;

/** `more` says that the count stopped early. */
export async function countRows(path: string, query: QueryParams) {
  let [count, cursor]: [number, string | undefined] = [0, undefined];
  for (let pages = 0; pages < PAGES_COUNTED && (cursor || !pages); pages++) {
    const page: Page<unknown> = await get(path, { ...query, cursor, limit: 100 });
    [count, cursor] = [count + page.items.length, page.cursor];
  }
  return { count, more: Boolean(cursor) };
}

export const describeCount = ({ count, more }: { count: number; more: boolean }) =>
  more ? t('At least {count}', { count }) : formatNumber(count);

interface TableSource<T> {
  path: string;
  query?: QueryParams;
  /** For a page that takes more than one call. */
  load?(path: string, query: QueryParams): Promise<Page<T>>;
  /** The page is fetched again every few seconds while this holds for any row. */
  changing?(row: T): boolean;
  /** The page is fetched again when this changes. */
  version?: unknown;
}

export function PagedTable<T>(props: Shape<T> & TableSource<T>) {
  return <Pages key={JSON.stringify([props.path, props.query])} {...props} />;
}

function Pages<T>({ path, query, load = fetchPage<T>, changing, version, empty, ...shape }: Shape<T> & TableSource<T>) {
  const [cursors, setCursors] = useState<string[]>([]);
  const page = useLoad(() => load(path, { ...query, limit: PAGE_SIZE, cursor: cursors.at(-1) }), cursors, {
    poll: ({ items }) => Boolean(changing && items.some(changing)) && 3,
  });
  useChange(version, page.reload);
  const next = page.data?.cursor;
  const paged = Boolean(next || cursors.length);
  return (
    <>
      <Loaded from={page}>
        {({ items }) => (
          <Table {...shape} rows={items} empty={paged ? <p class="muted">{t('Nothing on this page.')}</p> : empty} />
        )}
      </Loaded>
      {paged && (
        <div class="pager">
          <span aria-live="polite">{t('Page {number}', { number: cursors.length + 1 })}</span>
          <Button disabled={!cursors.length} onClick={() => setCursors(cursors.slice(0, -1))}>
            {t('Previous')}
          </Button>
          <Button disabled={page.data && !next} onClick={() => next && setCursors([...cursors, next])}>
            {t('Next')}
          </Button>
        </div>
      )}
    </>
  );
}
