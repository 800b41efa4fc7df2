import { type Evidence, observeInbox, observeTenant } from './check/observe.ts';
import { check } from './check/properties.ts';
import { openJournal } from './journal.ts';
import type { Setup } from './setup.ts';
import { createTenant, TENANTS, USERS } from './workload/cast.ts';
import { planFor } from './workload/plan.ts';
import { play } from './workload/play.ts';
import { STORY_SCENES } from './workload/stories.ts';
import { createWorld } from './world.ts';

export type Run = Awaited<ReturnType<typeof runSeed>>;

/** Past visibility time-outs and leases first, then past the longest waits between retries and between sweeps. */
const CALM_SECONDS = [100, 370, 370, 900, 900, 4000, 4000];
/** A backlog under a user's limit moves on by one minute's worth with each jump, so a seed may need more than one. */
const CALMS = 4;
const PAST_RETENTION_SECONDS = 190 * 86_400;

const isUnfinished = (evidence: Evidence) =>
  check(evidence).some(({ property }) => /lost|totals|stories|backlog/.test(property));

/** Plays a seed's workload under faults, lets the work finish without them, and checks what can be seen from outside. */
export async function runSeed(setup: Setup) {
  const plan = planFor(setup.seed, setup.rounds);
  const journal = openJournal(setup.folder);
  const world = createWorld(setup);
  try {
    const tenants = await Promise.all((setup.tenants ?? TENANTS).map((id) => createTenant(world, id, STORY_SCENES)));
    const ledger = await play(world, tenants, plan);

    async function calm(): Promise<Evidence> {
      for (const seconds of CALM_SECONDS) await world.command('advance', seconds);
      const observed = await Promise.all(tenants.map((tenant) => observeTenant(world, tenant, plan, ledger)));
      return { plan, ledger, tenants: observed, sent: journal.read('sent') };
    }
    let evidence = await calm();
    for (let calms = 1; calms < CALMS && !setup.without && isUnfinished(evidence); calms++) evidence = await calm();

    await world.command('advance', PAST_RETENTION_SECONDS, true);
    for (const [index, tenant] of tenants.entries()) {
      const inboxes = USERS.slice(0, 2).map((user) => observeInbox(world, tenant, user));
      evidence.tenants[index].pastRetention = await Promise.all(inboxes);
    }
    // Read again, since nothing may be sent in the last jump either.
    evidence.sent = journal.read('sent');
    return { evidence, violations: check(evidence), faults: journal.read('faults') };
  } finally {
    await world.close();
  }
}
