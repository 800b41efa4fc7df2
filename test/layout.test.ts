import { spawnSync } from 'node:child_process';
import { cpSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { adapterOf } from '../lambdas/channels/adapters.ts';
import { ADDRESS_FIELDS } from '../lambdas/contract/addresses.ts';
import { DESCRIPTORS } from '../lambdas/contract/vocabulary.ts';

/** Lints files that each hold one line, and gives those that break `rule`. */
function flaggedBy(rule, files) {
  const folder = mkdtempSync(join(tmpdir(), 'belfry-imports-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync('biome.json', join(folder, 'biome.json'));
  for (const [file, line] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), `${line}\n`);
  }
  const biome = join(import.meta.dirname, '../node_modules/@biomejs/biome/bin/biome');
  const args = [biome, 'lint', '--vcs-enabled=false', '--reporter=github', '.'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  const flagged = [...stdout.matchAll(new RegExp(`${rule},file=([^,]+)`, 'g'))];
  return flagged.map(([, file]) => file.replace(/^.*belfry-imports-\w+\//, '')).sort();
}

const importing = (target, name = 'thing') => `export { ${name} } from '${target}';`;
const sources = (pattern) => globSync(pattern).map((file) => ({ file, text: readFileSync(file, 'utf8') }));

test('the linter refuses imports that run up the layers, out of them or around the lifecycle, and no others', () => {
  const refused = {
    'lambdas/inbox/up.ts': importing('../delivery/send.ts'),
    'lambdas/channels/sms/up.ts': importing('../../intake/accept.ts'),
    'lambdas/channels/sms/descriptor.ts': importing('./twilio.ts'),
    'lambdas/scheduler/up.ts': importing('../notifications/writer.ts'),
    'lambdas/tasks/up.ts': importing('../notices/notice.ts'),
    'lambdas/contract/up.ts': importing('../platform/table.ts'),
    'lambdas/contract/adapter.ts': importing('../channels/adapters.ts'),
    'lambdas/tasks/store.ts': importing('../notifications/store.ts', 'update'),
    'lambdas/delivery/chain.ts': importing('../notifications/delivery-state/chain.ts'),
    'lambdas/handlers/local.ts': importing('../../local/runtime.ts'),
    'lambdas/http/cdk.ts': importing('aws-cdk-lib'),
    'lib/deep.ts': importing('../lambdas/platform/table.ts'),
    'clients/sdk/deep.ts': importing('../../lambdas/http/routes.ts'),
  };
  const allowed = {
    'lambdas/intake/down.ts': importing('../notifications/store.ts', 'countDuplicate'),
    'lambdas/contract/registry.ts': importing('../channels/registry.ts'),
    'lib/shared.ts': importing('../lambdas/contract/indexes.ts'),
  };
  expect(flaggedBy('noRestrictedImports', { ...refused, ...allowed })).toEqual(Object.keys(refused).sort());
});

test('the linter refuses a cycle, even one of types alone', () => {
  const cycle = {
    'lambdas/tasks/a.ts': "import type { B } from './b.ts';\nexport type A = { b: B };",
    'lambdas/tasks/b.ts': "import type { A } from './a.ts';\nexport type B = { a: A };",
  };
  expect(flaggedBy('noImportCycles', cycle)).toEqual(Object.keys(cycle));
});

test('no two types in the source share a name', () => {
  const declared = sources('{lambdas,lib,clients,local,scripts,examples}/**/*.{ts,tsx}').flatMap(({ file, text }) =>
    [...text.matchAll(/^(?:export )?(?:interface|type|class) (\w+)/gm)].map(([, name]) => ({ name, file })),
  );
  expect(declared.length).toBeGreaterThan(300);
  expect([...Map.groupBy(declared, ({ name }) => name).values()].filter(({ length }) => length > 1)).toEqual([]);
});

test("shared code compares no channel with an outside channel's name, and names no address field of its own accord", () => {
  const names = DESCRIPTORS.map(({ name }) => name).join('|');
  const fields = ADDRESS_FIELDS.map(({ field }) => field).filter((field) => !['email', 'phone'].includes(field));
  const naming = new RegExp(`(channel [!=]==|case) '(${names})'|\\b(${fields.join('|')})\\b`);
  const shared = sources('{lambdas,lib,clients}/**/*.{ts,tsx}').filter(
    ({ file }) => !new RegExp(`/channels/(${names})/`).test(file),
  );
  expect(shared.filter(({ text }) => naming.test(text)).map(({ file }) => file)).toEqual([]);
});

test('each channel has a code of its own, and an adapter whose providers are for that channel', async () => {
  const codes = DESCRIPTORS.map(({ code }) => code.toString(36)).join('');
  expect([codes.length, new Set(codes).size]).toEqual([DESCRIPTORS.length, DESCRIPTORS.length]);
  for (const { name } of DESCRIPTORS) {
    expect(new Set((await adapterOf(name)).providers.map(({ channel }) => channel))).toEqual(new Set([name]));
  }
});
