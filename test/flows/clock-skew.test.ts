import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { people, titles } from '../support/scenes.ts';

const belfry = useBelfry({ clockSkew: (name) => (name.includes('HttpInbox') ? -120_000 : 0) });

test("an announcement shows at once on an instance whose clock is behind its publisher's", async () => {
  const shop = await belfry.tenant({ users: people('u1'), accounts: false });
  const user = await shop.asUser('u1');
  const announce = (title, more = {}) =>
    shop.api.ok('POST', '/v1/announcements', { title, body: '', audience: { all: true }, ...more });
  await announce('Now');
  await announce('Later', { publishAt: belfry.time(3600) });

  expect(titles(await user.inbox())).toEqual(['Now']);
  expect(await user.api.ok('GET', '/v1/inbox/count')).toMatchObject({ unread: 1 });
});
