import type { Guard } from './inject/guards.ts';
import type { Kind } from './kinds.ts';

export interface Setup {
  seed: number;
  folder: string;
  assembly: string;
  rounds: number;
  /** @default all three */
  tenants?: string[];
  /** Inject no other kinds. */
  only?: Kind[];
  without?: Guard;
}

/** What the harness can ask of the process that hosts the runtime. */
export type Command = 'now' | 'accounts' | 'idle' | 'storm' | 'advance' | 'poison' | 'report';
