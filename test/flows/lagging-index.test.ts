import { expect, test } from 'vitest';
import { awsJson } from '../../local/aws/service.ts';
import { useBelfry } from '../support/belfry.ts';
import { note, people, send, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });

test('a cancel for everyone recalls the notification and the task that the index did not yet show', async () => {
  const shop = await belfry.tenant({ users: people('u1', 'u2'), scenes: { note: note() }, accounts: false });
  const inboxOf = async (user) => titles(await (await shop.asUser(user)).inbox());
  await send(shop, 'wrong price', { bizId: 'sale' });
  await send(shop, 'another', { bizId: 'other' });
  const task = { scene: 'note', audience: { users: ['u2'] }, bizId: 'sale', data: { n: 'wrong price' } };
  const { id } = await shop.api.ok('POST', '/v1/tasks', task);
  await expect.poll(() => inboxOf('u2')).toEqual(['wrong price']);

  const catchUp = belfry.intercept({ action: 'Query', input: '"IndexName":"lookup"' }, async () =>
    awsJson({ Items: [] }),
  );
  await shop.api.ok('POST', '/v1/notifications/cancel', { scene: 'note', bizId: 'sale' });
  await belfry.advance(10);
  expect(await inboxOf('u1')).toContain('wrong price');
  catchUp();
  await belfry.advance(70);

  expect(await inboxOf('u1')).toEqual(['another']);
  await expect.poll(() => shop.api.ok('GET', `/v1/tasks/${id}`)).toMatchObject({ status: 'recalled' });
  expect(await inboxOf('u2')).toEqual([]);
});
