import { expect, test } from 'vitest';
import { useConsole } from './console-rig.ts';

const { shop, signIn } = useConsole();

test("a user's page tells a channel that is off for marketing from one that is off for everything", async () => {
  const { api, apiKey } = await shop();
  await api.ok('PATCH', '/v1/users/preferences', {
    user: 'alice',
    categories: { orders: { email: false, sms: false } },
    beforeUnsubscribe: { orders: { email: null, sms: false } },
  });
  const page = await signIn(apiKey, 'users/alice');
  await expect.poll(() => page.getByText(/^\w+ off/).allTextContents()).toEqual(['SMS off', 'Email off for marketing']);
});
