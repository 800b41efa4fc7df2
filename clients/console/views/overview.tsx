import type { Lanes } from '../../../lambdas/contract/operations.ts';
import { OUTSIDE_CHANNELS } from '../../../lambdas/contract/vocabulary.ts';
import { get } from '../api.ts';
import { useLoad } from '../loading.ts';
import { linkTo } from '../location.ts';
import { Throttle } from '../overview/throttle.tsx';
import { Traffic } from '../overview/traffic.tsx';
import { Badge, StateBadge } from '../parts/badge.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { session } from '../session.ts';
import { term } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { loadAccounts } from './providers.tsx';

function Backlog() {
  const lanes = useLoad(() => get<Lanes>('/v1/lanes'), null, { poll: () => 30 });
  return (
    <Card title={t('Lane backlog')}>
      <Loaded from={lanes}>
        {({ items }) => (
          <ul class="rows">
            {items.map(({ lane, state, backlog }) => (
              <li key={lane}>
                <div>
                  <strong>{term(lane)}</strong>
                  {backlog && <small>{t('{waiting} waiting, {inFlight} in flight, {delayed} delayed', backlog)}</small>}
                  {backlog && backlog.dead > 0 && (
                    <a href={linkTo('dead-letters', undefined, { lane })}>
                      {t('{count} dead letter|{count} dead letters', { count: backlog.dead })}
                    </a>
                  )}
                </div>
                <StateBadge state={state} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {!session?.operator && <small>{t('All tenants share the queues, so only the operator sees their depth.')}</small>}
    </Card>
  );
}

function Health() {
  const load = () =>
    Promise.all(OUTSIDE_CHANNELS.map(async (channel) => ({ channel, ...(await loadAccounts(channel)) })));
  const channels = useLoad(load, null, { poll: () => 30 });
  return (
    <Card title={t('Provider health')}>
      <Loaded from={channels}>
        {(items) => (
          <ul class="rows">
            {items.map(({ channel, accounts }) => {
              const down = accounts.filter(({ health }) => health === 'down');
              const state = down.length === accounts.length ? 'down' : 'degraded';
              const names = accounts.map(({ id, health }) =>
                health === 'down' ? t('{name} (down)', { name: id }) : id,
              );
              return (
                <li key={channel}>
                  <div>
                    <strong>{term(channel)}</strong>
                    <small>{names.join(' → ')}</small>
                  </div>
                  {accounts.length ? (
                    <StateBadge state={down.length ? state : 'up'} />
                  ) : (
                    <Badge>{t('Not set up')}</Badge>
                  )}
                </li>
              );
            })}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

export const Overview = () => (
  <Page title={t('Overview')}>
    <Traffic />
    <div class="thirds">
      <Backlog />
      <Health />
      <Throttle />
    </div>
  </Page>
);
