import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { storesOf } from '../support/stores.ts';

const belfry = useBelfry();

/** The release listed no event for several users, so this is its refused event with a second one. */
function forSeveral({ item: { lookupKey, lookupOrder, ...item } }) {
  const event = { S: item.event.S.replace('"to":"stranger"', '"to":["stranger","other"]') };
  return { table: 'main', item: { ...item, event } };
}

test.each([
  ['by itself', false],
  ['and searches are right meanwhile', true],
])("the release's users and refused events get into the indexes %s", async (_, searchesFirst) => {
  const { runtime } = belfry;
  const fixture = readFileSync(join(import.meta.dirname, 'format-1.jsonl'), 'utf8');
  const [head, ...lines] = fixture
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const stores = storesOf(runtime);
  for (const each of lines.filter(({ table, item }) => table === 'main' && !item.dueAt))
    await stores.write(each.item.pk.S.startsWith('refused#') ? forSeveral(each) : each);
  // Outlasts each instance's copy of the tenant.
  await belfry.advance(1);

  const api = belfry.as(head.credentials.key);
  async function expectFound() {
    const ids = async (query) => (await api.ok('GET', `/v1/users?${query}`)).items.map(({ id }) => id).sort();
    expect(await ids('email=Stored-U1@example.com')).toEqual(['u1']);
    expect(await ids('phone=%2B1 (202) 555-0143')).toEqual(['u1', 'u2']);
    expect((await api.ok('GET', '/v1/refused-events?user=other')).items).toMatchObject([
      { users: ['stranger', 'other'] },
    ]);
  }
  if (searchesFirst) await expectFound();
  for (const seconds of [60, 900, 60]) await belfry.advance(seconds);

  const queries = [];
  const stop = runtime.intercept((call, proceed) => {
    if (call.action === 'Query' && /users#|refused#/.test(JSON.stringify(call.input)))
      queries.push(call.input.IndexName);
    return proceed();
  });
  await expectFound();
  stop();
  expect(new Set(queries)).toEqual(new Set(['lookup']));
  expect(belfry.logs().filter(({ level }) => level === 'error')).toEqual([]);
});
