import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

test('the linter refuses imports that run up the layers or out of them, and no others', () => {
  const refused = {
    'lambdas/inbox/up.ts': '../delivery/send.ts',
    'lambdas/delivery/providers/up.ts': '../../intake/accept.ts',
    'lambdas/contract/up.ts': '../platform/table.ts',
    'lambdas/handlers/local.ts': '../../local/runtime.ts',
    'lambdas/http/cdk.ts': 'aws-cdk-lib',
    'lib/deep.ts': '../lambdas/platform/table.ts',
    'clients/sdk/deep.ts': '../../lambdas/http/routes.ts',
  };
  const allowed = { 'lambdas/intake/down.ts': '../inbox/row.ts', 'lib/shared.ts': '../lambdas/contract/indexes.ts' };
  const folder = mkdtempSync(join(tmpdir(), 'belfry-imports-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync('biome.json', join(folder, 'biome.json'));
  for (const [file, target] of Object.entries({ ...refused, ...allowed })) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), `export { thing } from '${target}';\n`);
  }
  const biome = join(import.meta.dirname, '../node_modules/@biomejs/biome/bin/biome');
  const args = [biome, 'lint', '--vcs-enabled=false', '--reporter=github', '.'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  const flagged = [...stdout.matchAll(/noRestrictedImports,file=([^,]+)/g)].map(([, file]) =>
    file.replace(/^.*belfry-imports-\w+\//, ''),
  );
  expect(flagged.sort()).toEqual(Object.keys(refused).sort());
});
