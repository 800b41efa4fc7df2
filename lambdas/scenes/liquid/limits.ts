import { type Context, createContext, Script } from 'node:vm';
import { TimeLimitPassed } from './faults.ts';

/** Characters and list entries that one field may make, and that one value may come to when it is written out. */
export const MEMORY_LIMIT = 2_000_000;
/** With the deepest nesting, this keeps even indented JSON of a value to some tens of megabytes. */
const ENTRY_SIZE = 16;
const MAX_NESTING = 32;

export const overMemoryLimit = () => new Error('needs more memory than the limit allows');

const sizes = new WeakMap<object, { size: number; depth: number }>();

/** A list can hold itself many times over, so what it would print is no measure of what it took to make. */
function writtenSize(value: unknown): { size: number; depth: number } {
  if (typeof value !== 'object' || value === null) {
    return { size: typeof value === 'string' ? value.length : 0, depth: 0 };
  }
  let measured = sizes.get(value);
  if (!measured) {
    measured = { size: 0, depth: 1 };
    for (const each of Object.values(value)) {
      const { size, depth } = writtenSize(each);
      measured.size += size + ENTRY_SIZE;
      measured.depth = Math.max(measured.depth, depth + 1);
    }
    sizes.set(value, measured);
  }
  return measured;
}

/** Stands in for Liquid's own limiter, which only some of its filters and none of its tags report to. */
export class MemoryBudget {
  used = 0;

  use(count: number): void {
    if (count > 0) this.used += count;
    if (this.used > MEMORY_LIMIT) throw overMemoryLimit();
  }

  /** Counts a filter's result, less what the filter has reported since `usedBefore`. */
  useFor(result: unknown, usedBefore: number): void {
    if (typeof result === 'string' || Array.isArray(result)) this.use(result.length - (this.used - usedBefore));
    const { size, depth } = writtenSize(result);
    if (size > MEMORY_LIMIT || depth > MAX_NESTING) throw overMemoryLimit();
  }
}

let watched: { script: Script; context: Context } | undefined;

/**
 * Stops `work` wherever it is once its time is up, even inside one filter or a regular expression. The watchdog is a
 * thread, which costs about as much as a short template, so work that cannot run long goes without.
 */
export function withWatchdog<T>(milliseconds: number, work: () => T): T {
  watched ??= { script: new Script('work()'), context: createContext() };
  watched.context.work = work;
  try {
    return watched.script.runInContext(watched.context, { timeout: Math.max(1, Math.ceil(milliseconds)) });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new TimeLimitPassed() : error;
  } finally {
    watched.context.work = undefined;
  }
}
