import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import { UserChange } from '../contract/users.ts';
import { check, invalid, orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { isMap, merged } from './merge.ts';
import type { Tenant } from './tenants.ts';
import { withAddressListings } from './user-search.ts';
import { handleOf, type User, userKey, withinLimit } from './users.ts';
import { splitAttributes } from './written-attributes.ts';

/** What the channels ask of the addresses in a change. */
export interface AddressRules {
  /** Gives the change with each address as it is stored, or throws a `Problem`. */
  normalize(tenant: Tenant, change: UserChange): Promise<UserChange>;
  saved(main: Table, tenant: Tenant, user: User, change: UserChange): Promise<void>;
}

/** Checks each change and merges it into its user, and gives the user or the reason for refusing that one change. */
export async function saveUsers(
  main: Table,
  tenant: Tenant,
  given: unknown[],
  rules: AddressRules,
): Promise<(User | Problem)[]> {
  const results: (User | Problem)[] = [];
  const changes: [number, CheckedChange][] = [];
  for (const [index, each] of given.entries()) {
    const change = await orProblem(() => readChange(each));
    if (change instanceof Problem) results[index] = change;
    else changes.push([index, change]);
  }
  const byUser = [...Map.groupBy(changes, ([, { id }]) => id)].map(([id, entries]) => {
    const key = userKey(tenant.id, handleOf(tenant.id, id));
    return { key, entries };
  });
  const stored = await Promise.all(byUser.map(({ key }) => main.get<User>(key)));
  await pMap(
    byUser,
    async ({ entries }, position) => {
      let user = stored[position];
      for (const [index, change] of entries) {
        const result = await orProblem(() => saveUser(main, tenant, change, rules, user));
        if (!(result instanceof Problem)) user = result;
        results[index] = result;
      }
    },
    { concurrency: 32 },
  );
  return results;
}

type CheckedChange = UserChange & { written: Record<string, string | null> };

function readChange(given: unknown): CheckedChange {
  if (!isMap(given)) throw invalid('id: is required, in an object such as {"id": "u1"}');
  const { attributes, written } = splitAttributes(Reflect.get(given, 'attributes'));
  return { ...check(UserChange, { ...given, attributes }), written };
}

async function saveUser(
  main: Table,
  tenant: Tenant,
  { written, ...change }: CheckedChange,
  rules: AddressRules,
  known: User | undefined,
): Promise<User> {
  const key = userKey(tenant.id, handleOf(tenant.id, change.id));
  const fields = await rules.normalize(tenant, change);
  const edit = (before: User | undefined) => {
    if (before?.erasing)
      throw new Problem('conflict', 'being_erased', 'id: is being erased; try again in a few minutes');
    const now = Date.now();
    const user = before ?? { ...key, id: change.id, active: true, epoch: now, createdAt: now };
    const epoch = user.active && change.active === false ? Math.max(now, user.epoch + 1) : user.epoch;
    const kept = merged(user.written, written);
    const after = withAddressListings(
      tenant.id,
      withinLimit({ ...merged<User>(user, { ...fields, written: null }), epoch }),
    );
    if (Object.keys(kept).length) after.written = kept;
    return isDeepStrictEqual(before, after) ? undefined : after;
  };
  const { item } = await main.change<User>(key, edit, { item: known });
  await rules.saved(main, tenant, item as User, fields);
  return item as User;
}
