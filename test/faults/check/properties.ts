import { countsEqualLists, whatLapsedIsHidden } from './badges.ts';
import type { Evidence } from './observe.ts';
import { sendsMatchTheRecord } from './sends.ts';
import { actionsLast, eachEventIsInOneDigest, nothingIsDoubled, nothingIsLost } from './stored.ts';
import { nothingIsSentAfterItsStop, storiesEnd, theBacklogArrivesOnce, twoCopiesAtMost } from './stories.ts';
import { nothingCrossesTenants } from './tenants.ts';
import { totalsAddUp } from './totals.ts';

const PROPERTIES = {
  lost: nothingIsLost,
  doubled: nothingIsDoubled,
  undone: actionsLast,
  sends: sendsMatchTheRecord,
  copies: twoCopiesAtMost,
  stopped: nothingIsSentAfterItsStop,
  stories: storiesEnd,
  backlog: theBacklogArrivesOnce,
  badge: countsEqualLists,
  retention: whatLapsedIsHidden,
  digests: eachEventIsInOneDigest,
  totals: totalsAddUp,
  tenants: nothingCrossesTenants,
};

export interface Violation {
  property: keyof typeof PROPERTIES;
  detail: string;
}

export const check = (evidence: Evidence): Violation[] =>
  Object.entries(PROPERTIES).flatMap(([property, find]) =>
    evidence.tenants.flatMap((tenant) => [...find(evidence, tenant)].map((detail) => ({ property, detail }))),
  );
