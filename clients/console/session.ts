import { createContext } from 'preact';
import type { Scope } from '../../lambdas/contract/tenants.ts';
import { redraw } from './redraw.ts';

export interface ConsoleSession {
  key: string;
  operator: boolean;
  /** The tenant acted for. The operator's may be `*`. */
  tenant: string;
  /** Of an API key. The operator has them all. */
  scopes?: Scope[];
}

// Session storage ends with the tab, and no other tab can read it.
const STORED_AS = 'belfry.console.session';

export let session: ConsoleSession | undefined = JSON.parse(sessionStorage.getItem(STORED_AS) ?? 'null') ?? undefined;

/** Whether the key can make calls that need this scope. */
export const may = (scope: Scope = 'read') =>
  session?.scopes?.some((each) => each === scope || each === 'admin') ?? true;

/** The scope that changes need in the view that is open. */
export const ViewScope = createContext<Scope | undefined>(undefined);

/** Why the last sign-in failed or the last session ended, for the sign-in page to show. */
export let signedOutBy: Error | undefined;

export function startSession(next: ConsoleSession): void {
  [session, signedOutBy] = [next, undefined];
  sessionStorage.setItem(STORED_AS, JSON.stringify(next));
  redraw();
}

export function endSession(cause?: Error): void {
  [session, signedOutBy] = [undefined, cause];
  sessionStorage.removeItem(STORED_AS);
  redraw();
}

const underWay = new Set<Promise<unknown>>();

/** Runs an action, which may take several calls, with no change of tenant between them. */
export function keepingTenant(action: () => unknown): Promise<unknown> {
  const work = (async () => action())().finally(() => underWay.delete(work));
  underWay.add(work);
  return work;
}

export function actFor(tenant: string): void {
  Promise.allSettled(underWay).then(() => session && startSession({ ...session, tenant }));
}
