import { expect, onTestFinished, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { nextMinute, openShop, person, scene, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const marketing = (channels) => scene(channels, { lane: 'marketing' });
const isBehind = async (api) => (await api.ok('GET', '/v1/lanes/marketing')).transactionalBehind;

async function openCampaigner(scenes) {
  const users = await times(65, (n) => person(`u${n + 1}`));
  const shop = await openShop(belfry, marketing(['in_app']), { users, scenes });
  return {
    ...shop,
    /** Sends 130 messages, ten more than a minute allows while orders are behind. Gives a way to count those held. */
    async campaign(code) {
      const keys = [`${code}-a`, `${code}-b`];
      for (const bizId of keys) await shop.post({ scene: code, to: users.map(({ id }) => id), bizId });
      await belfry.idle();
      return async () => {
        const pages = await Promise.all(
          keys.map((key) => shop.api.ok('GET', `/v1/notifications?bizId=${key}&limit=100`)),
        );
        return pages.flatMap(({ items }) => items).filter(({ status }) => status !== 'sent').length;
      };
    },
  };
}

/** Keeps the senders' status as it now is, however long a busy machine takes over the test. */
function prolongLag() {
  return belfry.intercept({ action: 'UpdateItem', input: 'behind' }, (call, proceed) => {
    const values = Object.entries(call.input.ExpressionAttributeValues).map(([name, { N }]) => [
      name,
      { N: Number(N) > 1e12 ? String(Number(N) + 300_000) : N },
    ]);
    call.rewrite({ ...call.input, ExpressionAttributeValues: Object.fromEntries(values) });
    return proceed();
  });
}

test("a late order slows its own tenant's marketing on that channel, and no other marketing", async () => {
  const order = scene([{ channel: 'sms', afterSeconds: 5 }], { lane: 'transactional' });
  const [late, other] = await times(2, () => openCampaigner({ order, texts: marketing(['sms']) }));
  prolongLag();
  await nextMinute(belfry);
  await late.send({ scene: 'order' });
  // The order's message is taken from its queue about 55 seconds late, as it is behind a provider that hangs.
  await nextMinute(belfry);
  await expect.poll(() => isBehind(late.api)).toBe(true);
  expect([await isBehind(other.api), await isBehind(belfry.operator('*'))]).toEqual([false, true]);

  const yields = belfry.record({ action: 'UpdateItem', input: 'behind#' });
  for (const shop of [other, late]) expect(await (await shop.campaign('s'))()).toBe(0);
  await other.send({ scene: 'texts' });
  expect([other.sent('sms').length, yields.length]).toEqual([1, 0]);
  await late.send({ scene: 'texts' });
  expect(yields.map(({ input }) => input.Key.pk.S)).toEqual([expect.stringContaining(`rate#${late.id}#behind#sms#`)]);

  await belfry.advance(400);
  expect(await isBehind(late.api)).toBe(false);
});

test("every tenant's marketing slows while orders wait for intake, and catches up afterwards", async () => {
  const shop = await openCampaigner();
  const other = await openShop(belfry, scene(['in_app'], { lane: 'transactional' }));
  prolongLag();
  belfry.runtime.tapQueues((queue, _body, delay) => [/intake/i.test(queue) ? 30 : delay]);
  onTestFinished(() => belfry.runtime.tapQueues());
  await nextMinute(belfry);
  await other.putEvent('s', { to: 'u1', bizId: 'late', data: { n: 1 } });
  await nextMinute(belfry);
  await expect.poll(() => isBehind(shop.api)).toBe(true);

  const held = await shop.campaign('s');
  expect(await held()).toSatisfy((count) => count >= 10 && count < 65);
  await belfry.advance(400);
  expect([await isBehind(shop.api), await held()]).toEqual([false, 0]);
});
