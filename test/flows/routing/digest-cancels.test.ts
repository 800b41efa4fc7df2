import { expect, test } from 'vitest';
import { awsJson } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { titles } from '../../support/scenes.ts';
import { openShop, scene } from './shops.ts';

const belfry = useBelfry({ shared: true });
const list = '{{ count }}:{% for event in events %}{{ event.bizId }}{% endfor %}';
const summary = scene(['in_app', { channel: 'sms', afterSeconds: 600 }], {
  templates: { in_app: { title: list }, sms: { body: list } },
  digest: { windowSeconds: 300 },
});

/** A digest of A, B and the task's C, which is in the inbox while its SMS still waits. */
async function closedDigest() {
  const shop = await openShop(belfry, summary, { providers: { sms: ['twilio'] } });
  const user = await shop.asUser('u1');
  for (const bizId of ['A', 'B']) await shop.send({ bizId });
  const task = await shop.api.ok('POST', '/v1/tasks', { scene: 's', bizId: 'C', audience: { all: true } });
  await belfry.advance(301);
  expect(titles(await user.inbox())).toEqual(['3:ABC']);
  return {
    cancel: (bizId, to?) => shop.api.ok('POST', '/v1/notifications/cancel', { scene: 's', bizId, to }),
    recallTask: () => shop.api.ok('POST', `/v1/tasks/${task.id}/recall`),
    inbox: async () => titles(await user.inbox()),
    texts: () => shop.sent().map(({ text }) => text),
  };
}

test('events that are cancelled after their digest has closed leave its inbox item and its waiting send', async () => {
  const { cancel, recallTask, inbox, texts } = await closedDigest();
  await cancel('A', 'u1');
  await belfry.idle();
  expect(await inbox()).toEqual(['2:BC']);
  await recallTask();
  await belfry.advance(5);
  expect(await inbox()).toEqual(['1:B']);
  await belfry.advance(600);
  expect(texts()).toEqual(['1:B']);
});

test('a closed digest that loses all its events is recalled', async () => {
  const { cancel, inbox, texts } = await closedDigest();
  for (const bizId of ['A', 'B', 'C']) await cancel(bizId, 'u1');
  await belfry.advance(610);
  expect([await inbox(), texts()]).toEqual([[], []]);
});

test('a cancel for everyone that the index hides is still kept out of the send', async () => {
  const { cancel, texts } = await closedDigest();
  belfry.intercept({ action: 'Query', input: '"IndexName":"lookup"' }, async () => awsJson({ Items: [] }));
  await cancel('B');
  for (const seconds of [610, 5]) await belfry.advance(seconds);
  expect(texts()).toEqual(['2:AC']);
});

test('a cancel that overtakes the claim of a digest is kept out of the send', async () => {
  const { cancel, texts } = await closedDigest();
  const claim = belfry.hold({ action: 'PutItem', input: '"sending"' });
  const due = belfry.advance(610);
  await claim.reached;
  await cancel('B', 'u1');
  claim.release();
  await due;
  await belfry.advance(130);
  expect(texts()).toEqual(['2:AC']);
});
