import { h, render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { OutsideChannel } from '../../lambdas/contract/vocabulary.ts';
import type { Activity, Visitor } from './backend.ts';
import { Order, Providers, Received } from './cards.tsx';
import { WORDS } from './words.ts';

const POLL_MS = 500;
const QUIET: Activity = { messages: [], down: [] };

async function request(method: string, url: string, body?: object) {
  const response = await fetch(url, { method, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function Shop() {
  const [user, setUser] = useState<Visitor['user']>('alice');
  const [locale, setLocale] = useState<Visitor['locale']>(navigator.language.startsWith('zh') ? 'zh-CN' : 'en');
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
          <select aria-label={t.customer} onChange={({ currentTarget }) => setUser(currentTarget.value as typeof user)}>
            <option value="alice">Alice</option>
            <option value="bob">Bob</option>
          </select>
        </nav>
        {h('belfry-inbox', {
          'token-url': `/_local/shop/token?user=${user}`,
          toasts: '',
          labels: { categories: t.categories },
          // The shop has one page, so it takes over the links that lead to others.
          'onbelfry-open': (event: CustomEvent) => event.detail.link?.startsWith('/') && event.preventDefault(),
        })}
      </header>
      <main>
        <h1>{t.heading}</h1>
        <p class="hint">{t.lead}</p>
        {(offline || refusal) && <p role="alert">{offline ? t.offline : refusal}</p>}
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
