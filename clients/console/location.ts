import { type QueryParams, withQuery } from './api.ts';

/** Views live in the fragment, so the user ids in a search reach no access log. */
export function here(): { section: string; id?: string; query: Record<string, string | undefined> } {
  const [, section = '', id, search] = /^#\/([^/?]*)(?:\/([^?]+))?\/?(?:\?(.*))?$/.exec(location.hash) ?? [];
  return {
    section,
    // Unlike decodeURIComponent, this does not throw on a mangled link.
    id: id && (new URLSearchParams(`id=${id}`).get('id') ?? undefined),
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

export const linkTo = (section: string, id?: string, query?: QueryParams) =>
  withQuery(id === undefined ? `#/${section}` : `#/${section}/${encodeURIComponent(id)}`, query);

export function go(...target: Parameters<typeof linkTo>): void {
  location.hash = linkTo(...target);
}
