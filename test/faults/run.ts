import { type Evidence, observeTenant } from './check/observe.ts';
import { check } from './check/properties.ts';
import { openJournal } from './journal.ts';
import { createTenant, TENANTS } from './workload/cast.ts';
import { planFor } from './workload/plan.ts';
import { play } from './workload/play.ts';
import { createWorld, type Setup } from './world.ts';

export type Run = Awaited<ReturnType<typeof runSeed>>;

/** Past visibility time-outs and leases first, then past the longest waits between retries and between sweeps. */
const CALM_SECONDS = [100, 370, 370, 900, 900, 4000, 4000];
/** A backlog under a user's limit moves on by one minute's worth with each jump, so a seed may need more than one. */
const CALMS = 4;

/** Plays a seed's workload under faults, lets the work finish without them, and checks what can be seen from outside. */
export async function runSeed(setup: Setup) {
  const plan = planFor(setup.seed, setup.rounds);
  const journal = openJournal(setup.folder);
  const world = createWorld(setup);
  try {
    const tenants = await Promise.all(TENANTS.map((id) => createTenant(world, id)));
    const ledger = await play(world, tenants, plan);
    for (let calms = 1; ; calms++) {
      for (const seconds of CALM_SECONDS) await world.command('advance', seconds);
      const observed = await Promise.all(tenants.map((tenant) => observeTenant(world, tenant, plan, ledger)));
      const evidence: Evidence = { plan, ledger, tenants: observed, sent: journal.read('sent') };
      const violations = check(evidence);
      const unfinished = violations.some(({ property }) => property === 'lost' || property === 'totals');
      if (!unfinished || calms === (setup.without ? 1 : CALMS))
        return { evidence, violations, faults: journal.read('faults') };
    }
  } finally {
    await world.close();
  }
}
