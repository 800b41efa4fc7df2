import pMap from 'p-map';
import type { SentItem } from '../../../local/stand-ins/stand-in.ts';
import { CROWD } from '../workload/backlog.ts';
import type { Broadcast } from '../workload/broadcasts.ts';
import { labelOf, TENANTS, type Tenant, titleOf, tokenFor, USERS } from '../workload/cast.ts';
import type { Ledger } from '../workload/ledger.ts';
import type { Plan } from '../workload/plan.ts';
import { castOf, type Story } from '../workload/stories.ts';
import type { World } from '../world.ts';

/** All that the checker knows: the plan, the public API's answers and what the stand-ins accepted. */
export interface Evidence {
  plan: Plan;
  ledger: Ledger;
  tenants: TenantEvidence[];
  sent: SentItem[];
}

export type TenantEvidence = Awaited<ReturnType<typeof observeTenant>>;

const SIDE_BY_SIDE = { concurrency: 4 };

export async function observeTenant(world: World, tenant: Tenant, plan: Plan, ledger: Ledger) {
  const { id, api, accounts } = tenant;
  const inboxes = await pMap(USERS, (user) => observeInbox(world, tenant, user), SIDE_BY_SIDE);
  const found = await pMap(plan.sends, (send) => notificationsOf(tenant, send, ledger), SIDE_BY_SIDE);
  const known = new Set(found.flat().map((each) => each.id));
  const byUser = await pMap(USERS, (user) => api.list('/v1/notifications', { user }), SIDE_BY_SIDE);
  // Digests and the rows of tasks are in no search by key.
  const rest = byUser
    .flat()
    .filter((each) => !known.has(each.id))
    .map((each) => (plan.broadcasts.some(({ key }) => key === each.bizId) ? named(id, each.bizId, each) : each));

  const foreign = ledger.accepted.filter((each) => each.tenant !== id).slice(0, 5);
  return {
    id,
    accounts,
    inboxes,
    /** Some of the inboxes again, once everything has lapsed and DynamoDB has deleted none of it. */
    pastRetention: [] as typeof inboxes,
    notifications: [...found.flat(), ...rest],
    broadcasts: await pMap(plan.broadcasts, (each) => observeBroadcast(tenant, each, ledger), SIDE_BY_SIDE),
    stories: await pMap(plan.stories, (story) => observeStory(world, tenant, story), SIDE_BY_SIDE),
    crowd: await pMap(
      plan.backlog && id === TENANTS[0] ? CROWD : [],
      (user) => titlesOf(world, tenant, user),
      SIDE_BY_SIDE,
    ),
    failures: await api.list('/v1/failures'),
    refused: await api.list('/v1/refused-events'),
    /** The statuses with which this tenant's key is answered for other tenants' notifications. */
    trespasses: await pMap(foreign, async (each) => (await api('GET', `/v1/notifications/${each.id}`)).status),
  };
}

export async function observeInbox(world: World, tenant: Tenant, user: string) {
  const api = world.as(await tokenFor(tenant, user));
  return {
    user,
    // Small pages, so that cursors are part of the test.
    open: await api.list('/v1/inbox', { limit: 10 }),
    archived: await api.list('/v1/inbox', { state: 'archived' }),
    unread: await api.list('/v1/inbox', { state: 'unread' }),
    count: await api.ok('GET', '/v1/inbox/count'),
  };
}

async function titlesOf(world: World, tenant: Tenant, user: string): Promise<string[]> {
  return (await world.as(await tokenFor(tenant, user)).list('/v1/inbox')).map(({ title }) => title);
}

async function observeStory(world: World, tenant: Tenant, story: Story) {
  const { stopped, spared } = castOf(story);
  const { api } = tenant;
  const erasure = story.stop === 'erasure' && {
    ...(await api.ok('GET', `/v1/users/erasure?user=${stopped}`)),
    left: await api.list('/v1/users/export', { user: stopped }),
  };
  return {
    erasure,
    stopped: erasure ? [] : await titlesOf(world, tenant, stopped),
    spared: await titlesOf(world, tenant, spared),
    notifications: await api.list('/v1/notifications', { user: spared }),
  };
}

async function statusesOf({ api }: Tenant, items: { id: string }[]) {
  const ids = new Set(items.map(({ id }) => id));
  const answers = await pMap(ids, (id) => api('GET', `/v1/notifications/${id}`), SIDE_BY_SIDE);
  return answers.filter(({ status }) => status === 200).map(({ body }) => body);
}

/** A cancelled notification has lost its title, so each gets the one that it was sent with. */
const named = (tenant: string, key: string, view) => ({ title: titleOf(tenant, view.scene, key), ...view, key });

async function notificationsOf(tenant: Tenant, { key, namedBy }: Plan['sends'][number], { accepted }: Ledger) {
  const found = namedBy === 'header' ? [] : await tenant.api.list('/v1/notifications', { bizId: key });
  const promised = accepted.filter((each) => each.tenant === tenant.id && each.key === key);
  const unlisted = promised.filter(({ id }) => !found.some((each) => each.id === id));
  const all = [...found, ...(await statusesOf(tenant, unlisted))];
  return all.map((each) => named(tenant.id, key, each));
}

async function observeBroadcast({ id, api }: Tenant, { kind, key }: Broadcast, { created }: Ledger) {
  const path = `/v1/${kind}s/${created[labelOf(id, key)][0]}`;
  const view = await api.ok('GET', path);
  if (kind === 'announcement') return { view };
  if (kind === 'task') return { view, failures: await api.list(`${path}/failures`) };
  return {
    view,
    recipients: await api.list(`${path}/recipients`),
    unacknowledged: await api.list(`${path}/recipients`, { state: 'unacknowledged' }),
    archive: view.status === 'closed' ? await api.ok('GET', `${path}/archive`) : undefined,
  };
}
