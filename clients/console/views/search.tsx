import { refresh } from '../loading.ts';
import { here } from '../location.ts';
import { SelectField, TextField } from '../parts/fields.tsx';
import { useFilter } from '../parts/filter.ts';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { NotificationTable } from '../parts/notification-table.tsx';
import { Empty } from '../parts/states.tsx';
import { t } from '../words/translate.ts';
import { RefusedTable } from './refused-events.tsx';

export function Search() {
  const { user, bizId } = here().query;
  const [{ by, text }, bind, apply] = useFilter({
    by: (bizId ? 'bizId' : 'user') as 'user' | 'bizId' | 'id',
    text: bizId ?? user ?? '',
  });

  function search() {
    if (by === 'id') return apply('notifications', text.trim());
    apply('notifications', undefined, { [by]: text.trim() });
    refresh();
  }

  return (
    <Page
      title={t('Notifications')}
      hint={t('Why did this user not get it? Find the notification and read its timeline.')}
    >
      <Card>
        <Form inline submit={t('Search')} onSubmit={search}>
          <SelectField<typeof by>
            label={t('Search by')}
            {...bind('by')}
            options={[
              ['user', t('User id')],
              ['bizId', t('Business id')],
              ['id', t('Notification id')],
            ]}
          />
          <TextField label={t('Exact id')} type="search" required {...bind('text')} />
        </Form>
        {user || bizId ? (
          <NotificationTable
            path="/v1/notifications"
            query={bizId ? { bizId } : { user }}
            empty={<Empty icon="search" title={t('No notifications match')} />}
          />
        ) : (
          <Empty
            icon="search"
            title={t('Start with an id')}
            hint={t("A user's id, an order number or a notification's id.")}
          />
        )}
      </Card>
      {(user || bizId) && (
        <Card title={t('Refused events')} hint={t('These never became notifications.')}>
          <RefusedTable query={bizId ? { bizId } : { user }} />
        </Card>
      )}
    </Page>
  );
}
