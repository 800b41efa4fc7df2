import type * as z from 'zod';
import type { ChannelHealth } from '../../../lambdas/contract/channels.ts';
import type { Lanes } from '../../../lambdas/contract/operations.ts';
import { get } from '../api.ts';
import { useLoad } from '../loading.ts';
import { linkTo } from '../location.ts';
import { LimitNote, Throttle } from '../overview/throttle.tsx';
import { Traffic } from '../overview/traffic.tsx';
import { Badge, StateBadge } from '../parts/badge.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { describeCount } from '../parts/table.tsx';
import { session } from '../session.ts';
import { term } from '../words/terms.ts';
import { t } from '../words/translate.ts';

function Backlog() {
  const lanes = useLoad(() => get<Lanes>('/v1/lanes'), null, { poll: () => 30 });
  return (
    <Card title={t('Lane backlog')}>
      <Loaded from={lanes}>
        {({ items }) => (
          <ul class="rows">
            {items.map(({ lane, state, held, backlog }) => (
              <li key={lane}>
                <div>
                  <strong>{term(lane)}</strong>
                  {held && (
                    <small>
                      {t('Held by the pause: {total}, besides what tasks have yet to send', {
                        total: describeCount(held),
                      })}
                    </small>
                  )}
                  {lane === 'marketing' && <LimitNote />}
                  {backlog && (
                    <small>{t('In queues: {waiting} waiting, {inFlight} in flight, {delayed} delayed', backlog)}</small>
                  )}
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
  const channels = useLoad(() => get<z.output<typeof ChannelHealth>>('/v1/channels'), null, { poll: () => 30 });
  return (
    <Card title={t('Provider health')}>
      <Loaded from={channels}>
        {({ items }) => (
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
                    {accounts.some(({ dailyQuota }) => dailyQuota?.waiting.length) && (
                      <small>{t('The daily quota is nearly used up.')}</small>
                    )}
                    {down.length > 0 && <a href={linkTo('failures')}>{t('See what is waiting')}</a>}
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
