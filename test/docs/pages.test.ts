import { spawnSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EventDetail } from '../../lambdas/contract/messages.ts';
import { StatusEvent } from '../../lambdas/contract/notifications.ts';
import { ProblemDetails } from '../../lambdas/contract/problems.ts';
import { SceneDefinition } from '../../lambdas/contract/scenes.ts';
import { allRoutes } from '../../lambdas/http/routes.ts';
import { checkSources } from '../../lambdas/intake/check-scene.ts';
import { blocksOf, PAGES, proseOf, read } from './pages.ts';

/** What `find` gives for each page. It must give something, or a changed layout would pass unchecked. */
function gather(find) {
  const found = PAGES.flatMap((page) => [...find(page)].map((each) => ({ page, each })));
  expect(found.length).toBeGreaterThan(0);
  return found;
}
const failing = (found, holds) =>
  found.filter(({ page, each }) => !holds(each, page)).map(({ page, each }) => `${page}: ${[each].flat()[0]}`);

const squeezed = (code) => code.replace(/\s+/g, ' ').trim();
const checkedFiles = globSync(['examples/**/*.{ts,json}', 'test/flows/examples.test.ts']).map(read).map(squeezed);
const isExcerpt = (block) =>
  checkedFiles.some((file) => block.split('\n\n').every((part) => file.includes(squeezed(part))));

/** A route's parameter stands for any one segment, and a page's `…` for the rest of a path. */
function routesAt(path, method?) {
  const parts = path.split('/');
  return allRoutes.filter((route) => {
    const own = route.path.split('/');
    const alike = parts.every((part, at) => part === '…' || part === own[at] || own[at]?.startsWith('{'));
    return alike && own.length === parts.length && (!method || route.method === method);
  });
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
  const links = gather((page) => proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g));
  const broken = failing(links, ([, path, anchor], page) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(target)) return false;
    return !anchor || [...proseOf(target).matchAll(/^#+ (.*)/gm)].some(([, heading]) => anchorOf(heading) === anchor);
  });
  expect(broken).toEqual([]);
});

test('the README lists every page', () => {
  const readme = read('README.md');
  expect(PAGES.filter((page) => page !== 'README.md' && !readme.includes(`](${page})`))).toEqual([]);
});

test('every route that a page names is served, by that method', () => {
  const named = gather((page) => read(page).matchAll(/(?:(GET|POST|PUT|PATCH|DELETE) )?(\/v1\/[\w/{}<>:…-]+)/g));
  expect(failing(named, ([, method, path]) => routesAt(path, method).length)).toEqual([]);
});

test('every npm script and source file that a page names exists', () => {
  const { scripts } = JSON.parse(read('package.json'));
  const runs = gather((page) => read(page).matchAll(/npm run ([\w:]+)/g));
  expect(failing(runs, ([, name]) => name in scripts)).toEqual([]);
  const files = gather((page) => proseOf(page).matchAll(/`((?:[\w-]+\/)+[\w.-]+\.ts)`/g));
  const folders = ['.', 'lambdas', 'clients/console'];
  expect(failing(files, ([, path]) => folders.some((folder) => existsSync(join(folder, path))))).toEqual([]);
});

test("the body of every sample call is one that its route's schema takes", () => {
  const curl = /curl (?:-X (\w+) )?"?[^\s/]*(\/v1\/[^\s"]+)(?:(?!curl ).)*? -d '([^']*)'/gs;
  const calls = gather((page) => [
    ...blocksOf(page, 'sh').flatMap((block) => [...block.matchAll(curl)]),
    ...read(page).matchAll(/^call (\w+) (\S+) '(.*)'$/gm),
  ]);
  const refused = failing(calls, ([, method = 'POST', path, body]) =>
    routesAt(path, method).some((route) => (route.documentedBody ?? route.body)?.safeParse(JSON.parse(body)).success),
  );
  expect(refused).toEqual([]);
});

test('every JSON sample is a scene with sound templates, a request, an event or an error', () => {
  // A sample may show only the fields that its section is about.
  const rest = {
    lane: 'system',
    templates: { in_app: { title: 't' }, email: { templateId: 't' }, sms: { body: 't' }, app_push: { body: 't' } },
  };
  const schemas = [...allRoutes.flatMap(({ body }) => body ?? []), EventDetail, StatusEvent, ProblemDetails];
  const invalid = failing(
    gather((page) => blocksOf(page, 'json')),
    (block) => {
      // A text kept in a file of its own stands for that text.
      const sample = JSON.parse(block, (_, value) => value?.$file ?? value);
      const scene = SceneDefinition.safeParse({ ...rest, ...sample }).data;
      if (scene) checkSources(scene);
      return scene || schemas.some((schema) => schema.safeParse(sample).success);
    },
  );
  expect(invalid).toEqual([]);
});

test("the marketplace page's samples are excerpts of the example's files", () => {
  const blocks = ['ts', 'json'].flatMap((language) => blocksOf('docs/marketplace.md', language));
  expect(blocks.length).toBeGreaterThan(0);
  expect(blocks.filter((block) => !isExcerpt(block))).toEqual([]);
});

test("a page's TypeScript is taken from a checked file, or else type-checks as one module", () => {
  const folder = `.cache/samples-${process.pid}`;
  mkdirSync(folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const samples = gather((page) => blocksOf(page, 'ts').filter((block) => !isExcerpt(block)));
  for (const { page, each } of samples) writeFileSync(join(folder, `${basename(page)}.mts`), each, { flag: 'a' });
  for (const { page, each } of gather((page) => blocksOf(page, 'tsx'))) {
    writeFileSync(join(folder, `${basename(page)}.tsx`), `/** @jsxImportSource react */\n${each}`, { flag: 'a' });
  }
  const project = { extends: '../../tsconfig.json', include: ['*.mts', '*.tsx', '../../clients/inbox/css.d.ts'] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(project));
  const { status, stdout } = spawnSync('node_modules/.bin/tsc', ['-p', folder], { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
