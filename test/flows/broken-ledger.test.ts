import { expect, test } from 'vitest';
import { AwsError } from '../../local/aws/service.ts';
import { useBelfry } from '../support/belfry.ts';
import { people } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });

/** A notice whose recipient is in the totals and, for as long as the fault lasts, cannot be put on the list. */
async function sendHalfRecorded() {
  const shop = await belfry.tenant({ users: people('u1'), accounts: false });
  const endFault = belfry.intercept({ function: 'Worker', action: 'PutItem' }, (call, proceed) => {
    if (call.input.Item.pk.S.startsWith('ledger#')) throw new AwsError('Refused');
    return proceed();
  });
  const { id, taskId } = await shop.api.ok('POST', '/v1/notices', {
    title: 'Terms',
    body: '',
    audience: { all: true },
  });
  const view = () => shop.api.ok('GET', `/v1/notices/${id}`);
  const listed = async () => (await shop.api.ok('GET', `/v1/notices/${id}/recipients`)).items;
  await expect.poll(view).toMatchObject({ totals: { total: 1 } });
  await belfry.idle();
  expect(await listed()).toEqual([]);
  return { shop, id, taskId, view, listed, endFault };
}

test('a task that is cancelled after a fault lists each recipient whom its notice counts', async () => {
  const { shop, taskId, view, listed, endFault } = await sendHalfRecorded();
  await shop.api.ok('POST', `/v1/tasks/${taskId}/cancel`);
  await belfry.idle();
  endFault();
  for (let minutes = 0; minutes < 3; minutes++) await belfry.advance(300);

  expect(await view()).toMatchObject({ totals: { total: 1, expanded: 1 } });
  expect(await listed()).toMatchObject([{ user: 'u1', state: 'expanded' }]);
});

test('a notice that is closed after a fault, with its task held, archives each recipient whom it counts', async () => {
  const { shop, id, taskId, view, endFault } = await sendHalfRecorded();
  await shop.api.ok('POST', `/v1/tasks/${taskId}/pause`);
  await belfry.advance(300);
  endFault();
  await shop.api.ok('POST', `/v1/notices/${id}/close`);
  for (let minutes = 0; minutes < 3; minutes++) await belfry.advance(300);

  expect(await view()).toMatchObject({ status: 'closed', totals: { total: 1 } });
  const { files } = await shop.api.ok('GET', `/v1/notices/${id}/archive`);
  const csv = await fetch(files.find(({ name }) => name === 'recipients.csv').url);
  expect(await csv.text()).toContain('u1,');
});
