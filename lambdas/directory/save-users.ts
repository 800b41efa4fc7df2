import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import { claimDevices } from '../channels/app_push/devices.ts';
import type { UserChange } from '../contract/users.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { readEmail, readPhone } from './addresses.ts';
import { merged } from './merge.ts';
import type { Tenant } from './tenants.ts';
import { handleOf, type User, userKey, withinLimit } from './users.ts';

/** Merges each change into its user, and gives the user or the reason for refusing that one change. */
export async function saveUsers(main: Table, tenant: Tenant, changes: UserChange[]): Promise<(User | Problem)[]> {
  const results: (User | Problem)[] = [];
  const byUser = [...Map.groupBy(changes.entries(), ([, { id }]) => id)].map(([id, entries]) => {
    const key = userKey(tenant.id, handleOf(tenant.id, id));
    return { key, entries };
  });
  const stored = await Promise.all(byUser.map(({ key }) => main.get<User>(key)));
  await pMap(
    byUser,
    async ({ entries }, position) => {
      let user = stored[position];
      for (const [index, change] of entries) {
        const result = await orProblem(() => saveUser(main, tenant, change, user));
        if (!(result instanceof Problem)) user = result;
        results[index] = result;
      }
    },
    { concurrency: 32 },
  );
  return results;
}

async function saveUser(main: Table, tenant: Tenant, change: UserChange, known: User | undefined): Promise<User> {
  const key = userKey(tenant.id, handleOf(tenant.id, change.id));
  // A blank cell of a form or a spreadsheet means no address.
  const address = (text: string | null | undefined, read: (text: string) => string) =>
    typeof text === 'string' ? (text.trim() ? read(text) : null) : text;
  const fields = {
    ...change,
    email: address(change.email, readEmail),
    phone: address(change.phone, (text) => readPhone(text, tenant.region)),
    wechatOpenId: address(change.wechatOpenId, (text) => text.trim()),
    pushTokens: change.pushTokens && [...new Map(change.pushTokens.map((device) => [device.token, device])).values()],
  };
  const edit = (before: User | undefined) => {
    if (before?.erasing)
      throw new Problem('conflict', 'being_erased', 'id: is being erased; try again in a few minutes');
    const now = Date.now();
    const user = before ?? { ...key, id: change.id, active: true, epoch: now, createdAt: now };
    const epoch = user.active && change.active === false ? Math.max(now, user.epoch + 1) : user.epoch;
    const after = withinLimit({ ...merged<User>(user, fields), epoch });
    return isDeepStrictEqual(before, after) ? undefined : after;
  };
  const { item } = await main.change<User>(key, edit, { item: known });
  await claimDevices(main, tenant.id, key.sk, fields.pushTokens ?? []);
  return item as User;
}
