import { useLayoutEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react';
import type { ApiOptions } from '../api.ts';
import { createInbox, type InboxClient } from '../client.ts';
import { type Filter, type InboxClientState, NOBODY } from '../state.ts';
import type { InboxProperties } from '../types.ts';

export interface UseInboxOptions extends ApiOptions, Pick<InboxProperties, 'user'> {
  /** The feed to keep in `items`: `{}` for all of it. Without one, only the count and the highlights are kept. */
  filter?: Filter;
}

const nobody = () => NOBODY;
const never = () => () => {};

/** Renders again whenever this client's state changes. With no client, as on a server, nobody is signed in. */
export const useInboxState = (inbox?: InboxClient): InboxClientState =>
  useSyncExternalStore(inbox?.subscribe ?? never, inbox?.getState ?? nobody, nobody);

/** Connects while the component is mounted, for an inbox that you draw yourself. Until then there is no `inbox`. */
export function useInbox(options: UseInboxOptions): InboxClientState & { inbox?: InboxClient } {
  const { apiUrl, token, tokenUrl, getToken, user, filter } = options;
  const [inbox, setInbox] = useState<InboxClient>();
  // A `token` says for itself who is signed in.
  const askedFor = (tokenUrl || getToken) && user;
  // One that the page started with is of no use once someone else has signed in.
  const tokenFor = useMemo(() => askedFor, [token]);
  const latest = useRef(options);
  useLayoutEffect(() => {
    latest.current = options;
  });

  // `getToken` is often a new function on each render, which is no reason to connect again.
  useLayoutEffect(() => {
    const client = createInbox({
      apiUrl,
      tokenUrl,
      token: tokenFor === askedFor ? token : undefined,
      getToken: getToken && (() => latest.current.getToken?.()),
    });
    setInbox(client);
    return client.close;
  }, [apiUrl, tokenUrl, askedFor, !getToken]);
  // A new client has its token already.
  useLayoutEffect(() => inbox?.setToken(token), [token]);
  useLayoutEffect(() => inbox?.show(filter), [inbox, !filter, filter?.category, filter?.state]);

  return { ...useInboxState(inbox), inbox };
}
