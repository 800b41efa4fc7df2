import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** An empty folder, removed by the hook that is given: `afterAll` or `onTestFinished`. */
export function temporaryFolder(whenDone: (cleanup: () => void) => void): string {
  const folder = mkdtempSync(join(tmpdir(), 'belfry-'));
  whenDone(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
