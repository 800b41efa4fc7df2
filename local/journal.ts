const KEPT = 50_000;

export interface LogLine {
  /** The function that wrote the line, or that it is about. */
  function: string;
  level: 'info' | 'error';
  text: string;
}

/** Adds to a list that tests read, and forgets its oldest entries in a long run. */
export function remember<T>(list: T[], entry: T): void {
  if (list.push(entry) >= 2 * KEPT) list.splice(0, KEPT);
}
