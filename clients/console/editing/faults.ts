// Finds the fields that a refusal speaks of, so that each can show its part.
import { useEffect } from 'preact/hooks';
import { ApiRefusal } from '../api.ts';
import { unfold } from '../parts/form.tsx';
import { describeProblem } from '../words/problems.ts';

/** A fault that the console found itself. `path` is the field's name in the API. */
export class FieldFault extends Error {
  readonly path: string;

  constructor(path: string, message: string) {
    super(message);
    this.path = path;
  }
}

export function inField<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new FieldFault(path, (error as Error).message);
  }
}

const LEADING_PATH = /^[\p{L}\p{N}_.-]+(?=[:,] )/u;
const TEMPLATE_PATH = /\b(?:templates|locales)(?:\.[\w-]+)+/g;

/** The API writes `path: cause`, with semicolons between faults, and a cause may name a template too. */
function placesIn(error?: Error): { path: string; message: string }[] {
  if (error instanceof FieldFault) return [error];
  if (!(error instanceof ApiRefusal)) return [];
  return error.message.split(/; (?=[\p{L}\p{N}_.-]+: )/u).flatMap((message) => {
    const paths = new Set([...(message.match(LEADING_PATH) ?? []), ...(message.match(TEMPLATE_PATH) ?? [])]);
    return [...paths].map((path) => ({ path, message }));
  });
}

export type FieldFaults = ReturnType<typeof faultsIn>;

export function faultsIn(error?: Error) {
  const places = placesIn(error);
  function said(path: string, found?: { message: string }) {
    const cause = found?.message.startsWith(`${path}: `) ? found.message.slice(path.length + 2) : found?.message;
    return cause && error instanceof ApiRefusal ? describeProblem(cause, error.code) : cause;
  }
  return {
    paths: places.map(({ path }) => path),
    at: (path: string) =>
      said(
        path,
        places.find((each) => each.path === path),
      ),
    /** Also takes the faults of what lies inside. */
    under: (path: string) =>
      said(
        path,
        places.find((each) => `${each.path}.`.startsWith(`${path}.`)),
      ),
  };
}

/** Unfolds the fields that a refusal has marked, and moves to the first. */
export function useReveal(error?: Error): void {
  useEffect(() => {
    const marked = error ? [...document.querySelectorAll('main .refused')] : [];
    marked.forEach(unfold);
    marked[0]?.parentElement?.querySelector<HTMLElement>('[aria-invalid]')?.focus({ preventScroll: true });
    marked[0]?.scrollIntoView({ block: 'center' });
  }, [error]);
}
