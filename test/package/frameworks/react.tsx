// Type-checked inside a project that has installed the package. It is also the app that the browser tests run.
import { BelfryInbox, type InboxItem, type InboxOpenEvent, useInbox } from 'belfry/react';
import { useState } from 'react';

export interface AppProps {
  apiUrl: string;
  tokens: Record<string, string>;
}

function Unread({ apiUrl, token }: { apiUrl: string; token?: string }) {
  const { inbox, items = [] } = useInbox({ apiUrl, token, filter: { state: 'unread' } });
  return items.map(({ id, title }: InboxItem) => (
    <button key={id} type="button" onClick={() => inbox?.markRead(id)}>
      Read {title}
    </button>
  ));
}

export function App({ apiUrl, tokens }: AppProps) {
  const [first, second] = Object.keys(tokens);
  const [user = '', setUser] = useState(first);
  const [unread, setUnread] = useState(0);
  const [route, setRoute] = useState('/');
  function follow(event: InboxOpenEvent) {
    event.preventDefault();
    setRoute(event.detail.link ?? '/');
  }
  return (
    <>
      <h1>{`${unread} at ${route}`}</h1>
      <button type="button" onClick={() => setUser(second)}>
        Switch
      </button>
      <BelfryInbox
        apiUrl={apiUrl}
        user={user}
        getToken={async () => tokens[user]}
        labels={{ inbox: 'Bell' }}
        banners={false}
        onOpen={follow}
        onCount={({ detail }) => setUnread(detail.unread)}
      />
      <Unread apiUrl={apiUrl} token={tokens[user]} />
    </>
  );
}

export const tag = <belfry-inbox user={7} getToken={async () => 't'} onbelfry-open={({ detail }) => detail.item.id} />;
// @ts-expect-error: the component needs the URL
export const lacking = () => <BelfryInbox tokenUrl="/token" />;
// @ts-expect-error: there is no such theme
export const wrong = () => <belfry-inbox theme="blue" />;
