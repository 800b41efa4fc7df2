import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SentItem } from '../../local/stand-ins/stand-in.ts';
import type { Kind } from './kinds.ts';

export interface Fault {
  kind: Kind;
  subject: string;
  /** Which occurrence of the subject it struck, from 1. */
  nth: number;
}

interface Entries {
  /** Each occurrence of a subject. */
  subjects: string;
  faults: Fault;
  /** What the stand-ins accepted. */
  sent: SentItem;
  errors: string;
}

export type Journal = ReturnType<typeof openJournal>;

/** What must outlive a killed runtime. Each entry is written before what it describes takes effect. */
export function openJournal(folder: string) {
  const fileOf = (name: string) => join(folder, `${name}.jsonl`);
  return {
    add<Name extends keyof Entries>(name: Name, entry: Entries[Name]): void {
      appendFileSync(fileOf(name), `${JSON.stringify(entry)}\n`);
    },
    read<Name extends keyof Entries>(name: Name): Entries[Name][] {
      const lines = existsSync(fileOf(name)) ? readFileSync(fileOf(name), 'utf8').split('\n') : [];
      return lines.slice(0, -1).map((line) => JSON.parse(line));
    },
  };
}
