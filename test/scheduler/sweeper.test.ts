import { afterEach, expect, test, vi } from 'vitest';
import { shardsOf } from '../../lambdas/scheduler/due.ts';
import { sweep } from '../../lambdas/scheduler/sweeper.ts';

afterEach(() => void vi.restoreAllMocks());

/** Just the due index of a table. Shards that are named first answer first. */
function dueIndex(rows) {
  async function query({ partition, descending, limit, after }) {
    const inShard = rows.filter(({ clock }) => clock === partition).sort((a, b) => a.dueAt - b.dueAt);
    const from = after?.offset ?? 0;
    const items = (descending ? inShard.toReversed() : inShard).slice(from, from + limit);
    return { items, next: items.length === limit ? { offset: from + limit } : undefined };
  }
  async function* pages(asked) {
    let { after } = asked;
    do {
      const { items, next } = await query({ ...asked, after });
      if (items.length) yield items;
      after = next;
    } while (after);
  }
  return { query, pages, queryAll: async () => [] };
}

const rowsIn = (clock, count, from) =>
  Array.from({ length: count }, (_, n) => ({ pk: clock, sk: String(from + n), clock, dueAt: from + n }));
const names = (rows) => rows.map(({ pk, sk }) => `${pk} ${sk}`);

/** Gives the rows that one sweep queues itself, and those that it passes to the workers. */
async function sweepOnce(rows, catchUpPerMinute) {
  vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  const [queued, passed] = [[], []];
  const queues = { send: async (messages) => void passed.push(...messages.flatMap(({ job }) => job.rows)) };
  const services = { main: dueIndex([]), inbox: dueIndex(rows), queues, catchUpPerMinute };
  await sweep(services, async (keys) => void queued.push(...keys));
  return { queued: names(queued), passed: names(passed) };
}

test.each(['system#0', 'system#31', 'bulk#0', 'bulk#31'])(
  "at the lowest pace, a sweep takes its lane's oldest rows from %s, and the newest too",
  async (clock) => {
    const shards = [...shardsOf('system').inbox, ...shardsOf('bulk').inbox];
    const [oldest, newest] = [rowsIn(clock, 100, 1000), rowsIn('bulk#20', 125, 9000)];
    const rows = [...oldest, ...shards.flatMap((shard) => rowsIn(shard, 300, 5000)), ...newest];
    const { queued, passed } = await sweepOnce(rows, 1000);
    expect(passed).toHaveLength(1000);
    expect(passed).toEqual(expect.arrayContaining(names(oldest)));
    expect([...queued, ...passed]).toEqual(expect.arrayContaining(names(newest)));
  },
);

test('a backlog within the pace is taken whole, and no row twice', async () => {
  const sizes = [0, 24, 25, 26, 125, 126, 225, 260, 730];
  const rows = sizes.flatMap((size, shard) => rowsIn(`transactional#${shard}`, size, 1000));
  const { queued, passed } = await sweepOnce(rows, 30_000);
  expect([...queued, ...passed].sort()).toEqual(names(rows).sort());
});
