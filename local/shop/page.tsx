import { h, render } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { OutsideChannel } from '../../lambdas/contract/vocabulary.ts';
import type { Activity, Visitor } from './backend.ts';
import { LinkedPage, Order, Providers, Received } from './cards.tsx';
import { WORDS } from './words.ts';

const POLL_MS = 500;
const QUIET: Activity = { messages: [], down: [] };

async function request(method: string, url: string, body?: object) {
  const response = await fetch(url, { method, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

/** One of `choices`, the first by default, that outlasts a reload. Each tab has its own, to show two users at once. */
function useRemembered<T extends string>(name: string, choices: [T, ...T[]]) {
  const [value, setValue] = useState(choices.find((each) => each === sessionStorage.getItem(name)) ?? choices[0]);
  useLayoutEffect(() => sessionStorage.setItem(name, value), [name, value]);
  return [value, setValue] as const;
}

function usePath() {
  const [path, setPath] = useState(location.pathname);
  useEffect(() => addEventListener('popstate', () => setPath(location.pathname)), []);
  function go(to: string) {
    history.pushState(null, '', to);
    setPath(location.pathname);
  }
  return [path, go] as const;
}

function Shop() {
  const [user, setUser] = useRemembered<Visitor['user']>('user', ['alice', 'bob']);
  const [locale, setLocale] = useRemembered<Visitor['locale']>(
    'locale',
    navigator.language.startsWith('zh') ? ['zh-CN', 'en'] : ['en', 'zh-CN'],
  );
  const [path, go] = usePath();
  const [activity, setActivity] = useState(QUIET);
  const [offline, setOffline] = useState(false);
  const [refusal, setRefusal] = useState('');
  /** Switches that are being stored, and a count that tells a poll it has overlapped one. */
  const turns = useRef({ open: 0, done: 0 }).current;
  const t = WORDS[locale];

  useEffect(() => {
    document.documentElement.lang = locale;
  }, [locale]);

  useEffect(() => {
    let current = true;
    async function poll() {
      const { done } = turns;
      const answer = await request('GET', `/_local/shop/activity?user=${user}`).catch(() => undefined);
      if (!current) return;
      setOffline(!answer);
      if (answer && !turns.open && turns.done === done) setActivity(answer);
      setTimeout(poll, POLL_MS);
    }
    void poll();
    return () => {
      current = false;
    };
  }, [user, turns]);

  const attempt = (work: Promise<unknown>) =>
    work.then(
      () => setRefusal(''),
      (error) => setRefusal(error.message),
    );
  const act = (action: string) => attempt(request('POST', `/_local/shop/${action}?user=${user}&locale=${locale}`));
  async function turn(channel: OutsideChannel, on: boolean) {
    setActivity({
      ...activity,
      down: on ? activity.down.filter((each) => each !== channel) : [...activity.down, channel],
    });
    turns.open++;
    await attempt(request('PUT', `/_local/channels/${channel}`, { mode: on ? 'ok' : 'down' }));
    turns.open--;
    turns.done++;
  }

  return (
    <>
      <header>
        <strong class="brand">{t.shop}</strong>
        <nav>
          <a href="/_local/shop/console" target="_blank" rel="noreferrer">
            {t.console}
          </a>
          <button type="button" onClick={() => setLocale(locale === 'en' ? 'zh-CN' : 'en')}>
            {t.otherLanguage}
          </button>
          <select
            aria-label={t.customer}
            value={user}
            onChange={({ currentTarget }) => setUser(currentTarget.value as typeof user)}
          >
            <option value="alice">Alice</option>
            <option value="bob">Bob</option>
          </select>
        </nav>
        {h('belfry-inbox', {
          'token-url': `/_local/shop/token?user=${user}`,
          toasts: '',
          labels: { categories: t.categories },
          // As an app with a router would, the shop takes over the links to its own pages.
          'onbelfry-open': (event: CustomEvent) => {
            if (!/^\/(orders\/|coupons$)/.test(event.detail.link)) return;
            event.preventDefault();
            go(event.detail.link);
          },
        })}
      </header>
      <main>
        <h1>{t.heading}</h1>
        <p class="hint">{t.lead}</p>
        {(offline || refusal) && <p role="alert">{offline ? t.offline : refusal}</p>}
        {path !== '/' && <LinkedPage t={t} path={path} />}
        <div class="cards">
          <Order t={t} act={act} />
          <Received t={t} locale={locale} messages={activity.messages} />
          <Providers t={t} activity={activity} turn={turn} />
        </div>
      </main>
    </>
  );
}

render(<Shop />, document.body);
