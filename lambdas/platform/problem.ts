import type * as z from 'zod';

export type ProblemKind =
  'invalid' | 'unauthenticated' | 'forbidden' | 'not_found' | 'conflict' | 'stale' | 'too_large' | 'refused';

/** A caller's mistake. Repeating the same call cannot help, so it is answered or recorded, never retried. */
export class Problem extends Error {
  readonly kind: ProblemKind;
  readonly code: string;

  constructor(kind: ProblemKind, code: string, detail: string) {
    super(detail);
    this.name = 'Problem';
    this.kind = kind;
    this.code = code;
  }
}

export const invalid = (detail: string) => new Problem('invalid', 'invalid_request', detail);
export const notFound = (what: string) => new Problem('not_found', 'not_found', `There is no such ${what}.`);

/** Runs `work`, and gives back its `Problem` in place of throwing it. */
export async function orProblem<T>(work: () => T | Promise<T>): Promise<T | Problem> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}

/** Checks `value`, naming each wrong field from `root` down. */
export function check<S extends z.ZodType>(schema: S, value: unknown, ...root: PropertyKey[]): z.output<S> {
  const result = schema.safeParse(value, { error: (issue) => (issue.input === undefined ? 'is required' : undefined) });
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 5).flatMap((issue) => describe(issue, root));
  throw invalid(faults.join('; '));
}

/** The faults of each alternative, those of a union within the union included. */
const branchesOf = (union: z.core.$ZodIssueInvalidUnion): z.core.$ZodIssue[][] =>
  union.errors.flatMap((issues) => {
    const [first] = issues;
    return first?.code === 'invalid_union' && !first.path.length ? branchesOf(first) : [issues];
  });

function describe(issue: z.core.$ZodIssue, above: PropertyKey[]): string[] {
  const path = [...above, ...issue.path];
  const at = (...steps: PropertyKey[]) => steps.map((step) => String(step).slice(0, 80)).join('.') || 'body';
  if (issue.code === 'unrecognized_keys')
    return issue.keys.slice(0, 5).map((key) => `${at(...path, key)}: unknown field`);
  if (issue.code === 'invalid_key') return issue.issues.flatMap((each) => describe(each, path));
  if (issue.code === 'invalid_union') {
    // The branch that had the right type knows best what is wrong.
    const inside = (each: z.core.$ZodIssue) => each.path.length > 0 || each.code === 'unrecognized_keys';
    const branches = branchesOf(issue).filter((issues) => issues.every(inside));
    // Among several kinds of object, that is the one which knows all the fields.
    const knowsFields = (issues: z.core.$ZodIssue[]) => issues.every((each) => each.path.length > 0);
    const [branch, rival] = branches.length > 1 ? branches.filter(knowsFields) : branches;
    if (branch?.[0] && !rival) return describe(branch[0], path);
  }
  return [`${at(...path)}: ${issue.message}`];
}
