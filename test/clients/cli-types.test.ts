import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { typesFromSchema } from '../../clients/cli/types/from-schema.ts';
import { useBelfry } from '../support/belfry.ts';
import { useCommand } from '../support/command.ts';
import { note } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const terminal = useCommand(belfry);
const root = join(import.meta.dirname, '../..');

async function project(scenes = {}) {
  const shop = await belfry.tenant({ scenes, accounts: false });
  const command = terminal(shop.id);
  const at = (name) => join(command.folder, name);
  writeFileSync(at('package.json'), '{"type":"module"}');
  const compilerOptions = { typeRoots: [join(root, 'node_modules/@types')] };
  const config = { extends: join(root, 'tsconfig.json'), compilerOptions, include: ['*.ts'] };
  writeFileSync(at('tsconfig.json'), JSON.stringify(config));
  function compile() {
    const { status, stdout } = spawnSync(join(root, 'node_modules/.bin/tsc'), { cwd: at(''), encoding: 'utf8' });
    return { status, stdout };
  }
  return { shop, at, compile, ...command };
}

test('wrong codes and data compile until the types are written, and then only the right ones do', async () => {
  const { json, at, compile } = await project();
  for (const name of ['scenes', 'program.ts']) {
    cpSync(join(root, 'test/package/typed', name), at(name), { recursive: true });
  }
  const wrongLines = readFileSync(at('program.ts'), 'utf8').match(/@ts-expect-error/g);
  const unusedDirective = 'TS2578';
  expect(compile().stdout.match(/TS\d+/g)).toEqual(wrongLines.map(() => unusedDirective));

  await json('scenes push');
  // As a .ts file it is checked itself, which skipLibCheck spares a .d.ts.
  expect(await json('types --out scenes.ts')).toEqual({ path: 'scenes.ts', scenes: 4, changed: true });
  expect(compile()).toEqual({ status: 0, stdout: '' });
});

test("a scene's text stays text, and one schema's names do not meet another's", async () => {
  const odd = ['a"; b: never; "', "*/ '\\\n\u2028", '[k: string]', '`$x`', 'a.b', 'tsType', 'type', '价格'];
  const attack = '*/ }} export const injected = 1; /*';
  const text = { type: 'string', title: 'Data', description: attack, tsType: `string ${attack}` };
  const properties = { ...Object.fromEntries(odd.map((name) => [name, text])), pick: { enum: odd, tsEnumNames: odd } };
  const data = { ...Object.fromEntries(odd.map((name) => [name, attack])), n: 1 };
  const number = { $ref: '#/$defs/data', $defs: { data: { title: 'Data', properties: { n: { type: 'number' } } } } };
  const { run, at, compile } = await project({
    'a:b': note({ schema: { title: attack, required: odd, properties, patternProperties: { '^`\\$\\{': text } } }),
    'a.b': note({ schema: number }),
    example: note({ templates: { in_app: { title: '{{ data["a.b"] }} {{ n }}' } }, example: data }),
  });
  expect(await run('types --out scenes.ts')).toMatchObject({ code: 0, stderr: '' });
  writeFileSync(
    at('program.ts'),
    `import type { BelfryScenes } from 'belfry/client';
    // @ts-expect-error
    import { injected } from './scenes.ts';
    const data = ${JSON.stringify(data)};
    const good: [BelfryScenes['a:b'], BelfryScenes['a.b'], BelfryScenes['example']] = [data, { n: 1 }, data];
    // @ts-expect-error
    const notNumber: BelfryScenes['a.b'] = { n: '1' };
    // @ts-expect-error
    const lacking: BelfryScenes['example'] = { n: 1 };
    ${odd
      .map((name) => `{ const wrong = { ...data, ${JSON.stringify(name)}: 1 };`)
      .flatMap((start) =>
        ['a:b', 'example'].map((code) => `${start}\n// @ts-expect-error\nwrong satisfies BelfryScenes['${code}']; }`),
      )
      .join('\n')}`,
  );
  expect(compile()).toEqual({ status: 0, stdout: '' });
});

test('a field that the templates need is required, though the schema leaves it out or makes it optional', async () => {
  const schema = { required: ['a'], properties: { a: { type: 'string' }, b: { type: 'number' } } };
  const title = '{{ a }} {{ b }} {{ c.name }} {{ d | default: "" }}';
  const { json, at, compile } = await project({ note: note({ schema, templates: { in_app: { title } } }) });
  await json('types --out scenes.ts');
  writeFileSync(
    at('program.ts'),
    `import type { BelfryScenes } from 'belfry/client';
    type Data = BelfryScenes['note'];
    interface Order { a: string; b: number; c: { name: string } }
    const order: Order = { a: '', b: 0, c: { name: '' } };
    export const good: Data[] = [order, { ...order, d: 1 }];
    // @ts-expect-error
    export const noB: Data = { a: '', c: order.c };
    // @ts-expect-error
    export const noC: Data = { a: '', b: 0 };
    // @ts-expect-error
    export const wrongB: Data = { ...order, b: '0' };`,
  );
  expect(compile()).toEqual({ status: 0, stdout: '' });
});

test('a schema that gives no type is named, and stops no other scene', async () => {
  const schema = { properties: { list: { type: 'array', minItems: 3, maxItems: 1 } } };
  const { run, at } = await project({ note: note({ schema, example: { n: 'a' } }) });
  expect(await run('types')).toMatchObject({ code: 0, stderr: expect.stringContaining('note: its type comes from') });
  expect(readFileSync(at('belfry-scenes.d.ts'), 'utf8')).toContain('"n": string;');
});

test('a schema cannot have a file read', async () => {
  await expect(typesFromSchema({ properties: { n: { $ref: 'package.json' } } })).rejects.toThrow('external is off');
});

test('--check fails while the file is missing or out of date, and writes nothing', async () => {
  const { shop, run, json, at } = await project({ note: note() });
  const [check, file] = ['types --check --out src/scenes.d.ts', at('src/scenes.d.ts')];
  expect([(await run(check)).code, existsSync(file)]).toEqual([4, false]);
  await json('types --out src/scenes.d.ts');
  const checkedOut = readFileSync(file, 'utf8').replaceAll('\n', '\r\n');
  writeFileSync(file, checkedOut);
  await shop.api.ok('PUT', '/v1/scenes/note', note({ templates: { in_app: { title: 'Reworded {{ n }}' } } }));
  expect((await run(check)).code).toBe(0);
  await shop.api.ok('PUT', '/v1/scenes/note', note({ templates: { in_app: { title: '{{ m }}' } } }));
  expect([(await run(check)).code, readFileSync(file, 'utf8')]).toEqual([4, checkedOut]);
});

test('it neither overwrites a file of your own nor writes types that allow everything', async () => {
  const { run, at } = await project();
  writeFileSync(at('app.ts'), 'mine');
  expect([(await run('types --out app.ts')).code, readFileSync(at('app.ts'), 'utf8')]).toEqual([2, 'mine']);
  expect(await run('types')).toMatchObject({ code: 1, stderr: expect.stringContaining('no scenes') });
});
