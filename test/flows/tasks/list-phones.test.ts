import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { taskTenant } from '../../support/tasks.ts';

const belfry = useBelfry({ shared: true });
const text = { lane: 'system', channels: ['sms'], templates: { sms: { body: 'For {{ name }}' } } };

test("a list's phone with no country code is read in the light of the user's own number", async () => {
  const rows = [
    // The user, their stored number, and the cell.
    ['lost', '+4792345678', '4792345678'],
    ['national', '+447400123456', '7400123456'],
    ['home', '+14792345670', '4792345670'],
    ['none', undefined, '4792345671'],
    ['explicit', '+4792345672', '+1 479 234 5672'],
    ['other', '+4792345673', '2025550143'],
    ['unsure', '+4792345674', '4792345675'],
  ];
  const users = rows.map(([id, phone]) => ({ id, phone }));
  const shop = await taskTenant(belfry, users, { text }, { region: 'US' });
  const csv = ['user_id,phone,name', ...rows.map(([id, , cell]) => `${id},${cell},${id}`)].join('\n');
  const list = await shop.api.ok('POST', '/v1/lists', csv, { 'content-type': 'text/csv' });
  expect(list.rejected).toEqual([]);
  const id = await shop.start({ scene: 'text', audience: { list: list.id } });
  await shop.ended(id);

  expect(Object.fromEntries(shop.sent('sms').map(({ text, to }) => [/For (\w+)/.exec(text)[1], to]))).toEqual({
    lost: '+4792345678',
    national: '+447400123456',
    home: '+14792345670',
    none: '+14792345671',
    explicit: '+14792345672',
    other: '+12025550143',
  });
  expect(await shop.all(`/v1/tasks/${id}/failures`)).toMatchObject([
    { user: 'unsure', row: 8, code: 'ambiguous_phone', reason: expect.stringContaining('+4792345675') },
  ]);
});
