import { ADDRESS_FIELDS } from '../../../lambdas/contract/addresses.ts';
import { CHANNELS, type Channel } from '../../../lambdas/contract/vocabulary.ts';
import { send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { linkTo } from '../location.ts';
import { Badge, Badges, StateBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { act, confirm, openDialog } from '../parts/dialog.tsx';
import { Card, Facts, Page, when } from '../parts/layout.tsx';
import { NotificationTable } from '../parts/notification-table.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { findUser, type UserDetails, UserDialog } from '../parts/user-dialog.tsx';
import { EraseDialog, exportUser, MissingUser } from '../parts/user-privacy.tsx';
import { channelWords, term } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { SuppressionTable } from './suppressions.tsx';

/** Counts of devices come after the addresses that can be read. */
const ADDRESSES = ADDRESS_FIELDS.toSorted((a, b) => Number(a.type === 'devices') - Number(b.type === 'devices'));

function Actions({ user }: { user: UserDetails }) {
  const setActive = (active: boolean) => send('POST', '/v1/users', { users: [{ id: user.id, active }] });
  const deactivate = () =>
    confirm({
      title: t('Deactivate {name}?', { name: user.id }),
      text: t('Nothing more is sent to this user, and their inbox closes until they are active again.'),
      submit: t('Deactivate'),
      danger: true,
      run: () => setActive(false),
      done: t('Saved'),
    });
  return (
    <>
      <Button needs="admin" onClick={() => openDialog(<UserDialog user={user} />)}>
        {t('Edit')}
      </Button>
      <Button needs="admin" icon="download" onClick={() => exportUser(user.id)}>
        {t('Export')}
      </Button>
      {user.active ? (
        <Button tone="danger" onClick={deactivate}>
          {t('Deactivate')}
        </Button>
      ) : (
        <Button needs="admin" onClick={() => act(setActive(true), t('Saved'))}>
          {t('Activate')}
        </Button>
      )}
      <Button tone="danger" onClick={() => openDialog(<EraseDialog user={user.id} />)}>
        {t('Erase')}
      </Button>
    </>
  );
}

/** A channel in `before` is off for marketing alone, unless it is off there too. */
function choices(switches: Partial<Record<Channel, boolean>>, before: Partial<Record<Channel, unknown>> = {}) {
  const marketingAlone = (channel: Channel) => channel in before && before[channel] !== false;
  const chosen = CHANNELS.filter((channel) => channel in switches);
  if (!chosen.length) return t('No changes');
  return (
    <span class="badges">
      {chosen.map((each) => (
        <Badge key={each} tone={switches[each] ? 'good' : 'warn'}>
          {t(switches[each] ? '{channel} on' : marketingAlone(each) ? '{channel} off for marketing' : '{channel} off', {
            channel: term(each),
          })}
        </Badge>
      ))}
    </span>
  );
}

function Profile({ user }: { user: UserDetails }) {
  const { channels, categories, scenes = {}, beforeUnsubscribe, quietHours } = user.preferences;
  const attributes = Object.entries(user.attributes).map(([name, value]) => `${name}: ${value}`);
  return (
    <>
      <div class="pairs">
        <Card title={t('Profile')}>
          <Facts
            of={[
              [t('Status'), <StateBadge state={user.active ? 'active' : 'inactive'} />],
              ...ADDRESSES.map(({ field, label }): [string, string | number | undefined] => {
                const address = user[field];
                return [channelWords(label), Array.isArray(address) ? address.length : address];
              }),
              [t('Locale'), user.locale],
              [t('Time zone'), user.timezone],
              [t('Attributes'), attributes.length > 0 && <Badges of={attributes} />],
              [t('Created'), when(user.createdAt)],
              [t('Last seen'), when(user.lastSeenAt)],
            ]}
          />
        </Card>
        <Card title={t('Preferences')} hint={t('As the user has set them.')}>
          <Facts
            of={[
              [
                t('Quiet hours'),
                quietHours ? `${quietHours.from}–${quietHours.to} ${quietHours.timezone ?? ''}` : t('None'),
              ],
              [t('All categories'), choices(channels)],
            ]}
          />
          <Facts
            of={Object.entries(categories).map(([name, each]) => [name, choices(each, beforeUnsubscribe?.[name])])}
          />
          <Facts of={Object.entries(scenes).map(([code, each]) => [code, choices(each)])} />
        </Card>
      </div>
      <Card title={t('Suppressions')}>
        <SuppressionTable query={{ user: user.id }} empty={<p class="muted">{t('No suppressed addresses')}</p>} />
      </Card>
      <Card title={t('Latest notifications')}>
        <NotificationTable
          path="/v1/notifications"
          query={{ user: user.id }}
          empty={<Empty icon="bell" title={t('Nothing has been sent yet')} />}
        />
      </Card>
    </>
  );
}

export function User({ id }: { id: string }) {
  const found = useLoad(async () => (await findUser(id)) ?? null, id);
  return (
    <Page title={id} back={[linkTo('users'), t('Users')]} actions={found.data && <Actions user={found.data} />}>
      <Loaded from={found}>{(user) => (user ? <Profile user={user} /> : <MissingUser user={id} />)}</Loaded>
    </Page>
  );
}
