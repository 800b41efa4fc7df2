// The sweeper queues 800 rows of a clock itself, so these are the smallest backlogs that reach the workers.
import pMap from 'p-map';
import { expect, onTestFinished, test } from 'vitest';
import { AwsError } from '../../local/aws/service.ts';
import { json } from '../../local/wire.ts';
import { useBelfry } from '../support/belfry.ts';
import { letter, note, people, send, statusOf, titles } from '../support/scenes.ts';

const PACE = 600;
const SLOW = { timeout: 240_000 };

const belfry = useBelfry({
  editTemplate({ Resources }) {
    const [, sweeper] = Object.entries(Resources).find(([name]) => /SweeperFunction\w{8}$/.test(name));
    sweeper.Properties.Environment.Variables.CATCH_UP_PER_MINUTE = String(PACE);
  },
});

const range = (count) => Array.from({ length: count }, (_, index) => index);
const to = range(100).map((n) => `u${n}`);

/** Fills with the pages that the sweeper hands over. `delayOf` may hold one back for longer. */
function watchPages(delayOf = (_count, delay) => delay) {
  const pages = [];
  belfry.runtime.tapQueues((_queue, body, delay) => {
    const { job, rows } = JSON.parse(body);
    return [job === 'catch-up' ? delayOf(pages.push({ rows, delay }), delay) : delay];
  });
  onTestFinished(() => belfry.runtime.tapQueues());
  return pages;
}

/** Calls `fault` on each write that releases a row straight from a page, with no write to it before. */
function onDirectRelease(fault) {
  const written = new Set();
  let count = 0;
  belfry.intercept({ action: 'PutItem', input: '"deliveries"' }, async (call, proceed) => {
    const { pk, sk, inbox } = call.input.Item;
    const isFirst = written.size < written.add(pk.S + sk.S).size;
    if (isFirst && inbox && /Worker/.test(call.function)) await fault(++count, call);
    return proceed();
  });
  return () => count;
}

const blindSweeper = () => belfry.intercept({ function: 'Sweeper', action: 'Query' }, async () => json({ Items: [] }));

async function expectInEachInbox(shop, expected) {
  const check = async (id) => {
    const inbox = await (await shop.asUser(id)).inbox('?limit=100');
    expect(titles(inbox).sort()).toEqual(expected.map(String).sort());
  };
  await pMap(to, check, { concurrency: 4 });
}

test(
  'one sweep is enough for timed rows, emails and digests, whether their pages come early or late',
  SLOW,
  async () => {
    const summary = note({ templates: { in_app: { title: 'digest' } }, digest: { windowSeconds: 3600 } });
    const shop = await belfry.tenant({ users: people(...to), scenes: { note: note(), letter: letter(), summary } });
    await belfry.operator().ok('PUT', '/v1/quotas/ses', { perMinute: 600_000 });
    // These two fall due first, so they are left to the workers.
    await send(shop, 'member', { scene: 'summary', to });
    await send(shop, 'letter', { scene: 'letter', to, sendAt: belfry.time(3600) });
    const sendAt = belfry.time(7200);
    await pMap(range(10), (n) => send(shop, n, { to, sendAt }), { concurrency: 2 });
    await belfry.idle();

    const pages = watchPages((count) => (count % 2 ? 0 : 120));
    const released = onDirectRelease((count) => {
      if (count === 5) throw new AwsError('ValidationException', 'Refused');
    });
    await belfry.advance((Date.parse(sendAt) - belfry.runtime.now()) / 1000 - 59);
    blindSweeper();
    await belfry.advance(121);

    expect(pages.flatMap(({ rows }) => rows).length).toBeGreaterThanOrEqual(400);
    expect(released()).toBeGreaterThan(100);
    await expectInEachInbox(shop, [...range(10), 'letter', 'digest']);
    expect(new Set(shop.sent('email').map((mail) => mail.to)).size).toBe(100);
    expect(shop.sent('email')).toHaveLength(100);
  },
);

test('a backlog keeps to its pace, holds up nothing later, and outlasts a crash and a stale page', SLOW, async () => {
  const shop = await belfry.tenant({ users: people(...to), scenes: { note: note() }, accounts: false });
  const other = await belfry.tenant({ users: people('u1'), scenes: { note: note() }, accounts: false });
  const sendAt = belfry.time(3600);
  await pMap(range(16), (n) => send(shop, n, { to, sendAt }), { concurrency: 2 });
  const later = await send(other, 'later', { sendAt: belfry.time(3610) });

  const pages = watchPages((count, delay) => (count === 3 ? 400 : delay));
  const released = onDirectRelease((count, call) => count === 10 && call.kill());
  await belfry.advance(3620);
  const handedOver = pages.flatMap(({ rows }) => rows).length;
  expect(handedOver).toBeGreaterThanOrEqual(PACE);
  expect(handedOver).toBeLessThan(PACE + 100);
  expect(Math.max(...pages.map(({ delay }) => delay))).toBeGreaterThan(20);
  expect(await statusOf(other, later)).toMatchObject({ status: 'sent' });

  for (const seconds of [60, 180, 180]) await belfry.advance(seconds);
  expect(released()).toBeGreaterThanOrEqual(10);
  expect(belfry.logs().some(({ text }) => text.includes('page_expired'))).toBe(true);
  await expectInEachInbox(shop, range(16));
});
