import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { StartupError } from './startup-error.ts';

const SQLITE_BUSY = 5;

export type Database = ReturnType<typeof openDatabase>;

/** One SQLite file holds tables, streams, queues and secrets, so a kill never leaves half a write. */
export function openDatabase(dataDir?: string) {
  if (dataDir) mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const sql = new DatabaseSync(dataDir ? join(dataDir, 'state.sqlite') : ':memory:');
  try {
    // The exclusive lock keeps a second runtime out, and ends with this process.
    sql.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT)`);
  } catch (error) {
    sql.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    throw new StartupError(`Another Belfry is using ${dataDir}. Stop it, or set BELFRY_DATA to another folder.`);
  }
  const read = sql.prepare('SELECT value FROM settings WHERE name = ?');
  const write = sql.prepare('REPLACE INTO settings VALUES (?, ?)');
  return {
    sql,
    setting: (name: string) => read.get(name)?.value as string | undefined,
    save: (name: string, value: string) => void write.run(name, value),
    /** Deletes the rows of every table but the settings. */
    clear(): void {
      const tables = sql.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all();
      for (const { name } of tables) if (name !== 'settings') sql.exec(`DELETE FROM "${name}"`);
    },
    atomically(work: () => void): void {
      sql.exec('SAVEPOINT work');
      try {
        work();
      } catch (error) {
        sql.exec('ROLLBACK TO work');
        throw error;
      } finally {
        sql.exec('RELEASE work');
      }
    },
  };
}
