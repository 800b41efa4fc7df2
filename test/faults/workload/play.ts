import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { World } from '../world.ts';
import { sendBacklog } from './backlog.ts';
import { type Broadcast, runBroadcast } from './broadcasts.ts';
import { labelOf, SCENES, type Tenant } from './cast.ts';
import { type Ledger, openLedger } from './ledger.ts';
import type { Plan, Round, Send } from './plan.ts';
import type { Stage } from './stage.ts';
import { playStory } from './stories.ts';
import { visit } from './visit.ts';

/** A little more than an instance trusts its copy of a tenant. */
const SETTINGS_LEASE_MS = 250;

/** Runs the plan with faults on. Every call is repeated until it is answered, so all of the plan is accepted. */
export async function play(
  world: World,
  tenants: Tenant[],
  { rounds, broadcasts, stories, backlog }: Plan,
): Promise<Ledger> {
  const ledger = openLedger();
  const cleanups: (() => void)[] = [];
  await world.storm(true);
  for (const [round, work] of rounds.entries()) {
    const now = await world.command('now');
    const time = (inSeconds: number) => new Date(now + inSeconds * 1000).toISOString();
    const stage: Stage = { world, ledger, round, time, atEnd: (cleanup) => cleanups.push(cleanup) };
    await Promise.all([
      ...tenants.map((tenant) => playRound(stage, tenant, work, broadcasts)),
      ...tenants.flatMap((tenant) => stories.map((story) => playStory(stage, tenant, story))),
      backlog && round === 0 && sendBacklog(stage, tenants[0]),
      world.command('report').then((receipts) => ledger.receipts.push(...receipts)),
      ...work.poison.map((body, index) => world.command('poison', `poison ${round}.${index}`, body)),
    ]);
    await world.command('idle');
    ledger.restedAt.push(await world.command('now'));
    await world.command('advance', work.thenSeconds);
    for (const cleanup of cleanups.splice(0)) cleanup();
  }
  await world.storm(false);
  return ledger;
}

function playRound(stage: Stage, tenant: Tenant, work: Round, broadcasts: Broadcast[]) {
  const { sends, visits, badEvent, retryFailures } = work;
  const { id } = tenant;
  const bad = { tenant: id, to: 'nobody', bizId: badEvent, data: { label: labelOf(id, badEvent) } };
  const run = (...kinds: Broadcast['kind'][]) =>
    pMap(
      broadcasts.filter(({ kind }) => kinds.includes(kind)),
      (each) => runBroadcast(stage.ledger, tenant, each, stage.round),
    );

  /** While an announcement is being changed, two instances may rightly disagree on it, and so may a list and a count. */
  async function announceThenVisit(): Promise<void> {
    await run('announcement');
    await sleep(SETTINGS_LEASE_MS);
    await pMap(visits, (each) => visit(stage, tenant, each));
  }

  return Promise.all([
    pMap(sends, (each) => send(stage, tenant, each), { concurrency: 4 }),
    run('task', 'notice'),
    announceThenVisit(),
    stage.world.putEvent(id, 'note', bad),
    retryFailures && retryAll(tenant),
  ]);
}

async function send({ world, ledger, time }: Stage, { id: tenant, api }: Tenant, planned: Send): Promise<void> {
  const { key, event, users, namedBy, via, inSeconds, regretted } = planned;
  const message = {
    to: users,
    data: { label: labelOf(tenant, key) },
    sendAt: inSeconds && time(inSeconds),
    ...(namedBy !== 'header' && { [namedBy]: key }),
  };
  if (via !== 'http') {
    await world.putEvent(tenant, event, { tenant, ...message, lane: via === 'bus' ? undefined : SCENES[event].lane });
    return;
  }
  const headers = namedBy === 'header' ? { 'idempotency-key': key } : {};
  const { notifications } = await api.ok('POST', '/v1/notifications', { scene: event, ...message }, headers);
  ledger.accepted.push(...notifications.map(({ id }) => ({ tenant, key, id })));
  if (regretted) await api.ok('POST', '/v1/notifications/cancel', { scene: event, bizId: key });
}

/** A 409 is fine: an earlier try, whose answer was lost, has done it. */
async function retryAll({ api }: Tenant): Promise<void> {
  for (const { id } of await api.list('/v1/failures')) await api('POST', `/v1/notifications/${id}/retry`);
}
