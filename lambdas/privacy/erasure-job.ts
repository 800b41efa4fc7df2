import type { User } from '../directory/users.ts';
import type { Stepped } from '../scheduler/stepped-jobs.ts';
/**
 * Takes the place of the user's item, so that one write both shuts the user out and makes the rest sure to
 * happen. It keeps only what leads to their other items, and goes last.
 */
export interface Erasure extends User, Stepped {
  tenant: string;
  erasing: number;
}
