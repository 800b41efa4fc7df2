import { accountsFor } from '../channels/accounts.ts';
import { currentAddresses, normalizeAddress } from '../channels/addresses.ts';
import { allAddresses } from '../contract/addresses.ts';
import { Address, Suppression, SuppressionQuery, SuppressionRequest } from '../contract/channels.ts';
import { pageOf } from '../contract/fields.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import { describeSuppression, findSuppression, lift, listSuppressions, suppress } from '../directory/suppressions.ts';
import type { Settings } from '../directory/tenants.ts';
import { findUser } from '../directory/users.ts';
import type { Table } from '../platform/table.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main'>();

/** What stops a tenant's sends to an address: its own suppression, and the operator's if it uses their accounts. */
async function inForce(main: Table, settings: Settings, channel: OutsideChannel, address: string) {
  const tenant = settings.tenant.id;
  const [account] = await accountsFor(main, settings, channel);
  const found = [...new Set([tenant, account?.owner ?? tenant])].map(async (owner) => {
    const item = await findSuppression(main, owner, channel, address);
    return item ? [{ ...describeSuppression(item), address, shared: owner !== tenant || undefined }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function inForceForUser(main: Table, settings: Settings, id: string) {
  const user = await findUser(main, settings.tenant.id, id);
  const addresses = user ? allAddresses(await currentAddresses(main, settings.tenant.id, user)) : [];
  return (await Promise.all(addresses.map(({ channel, address }) => inForce(main, settings, channel, address)))).flat();
}

export const suppressionRoutes = [
  route({
    method: 'GET',
    path: '/v1/suppressions',
    summary: 'List the addresses that are not sent to, or what stops one user or one address',
    access: 'read',
    shared: true,
    query: SuppressionQuery,
    response: pageOf(Suppression),
    async handle({ main }, { caller, query }) {
      const { user, channel, address } = query;
      if (user) return { items: await inForceForUser(main, caller, user) };
      if (channel && address)
        return { items: await inForce(main, caller, channel, await normalizeAddress(caller.tenant, channel, address)) };
      const page = await listSuppressions(main, caller.tenant.id, query);
      return { ...page, items: page.items.map(describeSuppression) };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/suppressions',
    summary: 'Stop sending to an address',
    access: 'admin',
    shared: true,
    body: SuppressionRequest,
    async handle({ main }, { caller: { tenant }, body: { channel, address, scope } }) {
      await suppress(main, tenant.id, channel, await normalizeAddress(tenant, channel, address), {
        reason: 'manual',
        scope,
      });
    },
  }),
  route({
    method: 'POST',
    path: '/v1/suppressions/lift',
    summary: 'Send to a suppressed address again',
    access: 'admin',
    shared: true,
    body: Address,
    async handle({ main }, { caller: { tenant }, body: { channel, address, reason } }) {
      const normal = await normalizeAddress(tenant, channel, address);
      await lift(main, tenant.id, channel, normal, (cause) => !reason || cause.reason === reason);
    },
  }),
];
