import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { THOROUGH } from '../support/depth.ts';

const belfry = useBelfry({ shared: true });

const CATEGORIES = ['orders', 'news'];
const scenes = Object.fromEntries(
  CATEGORIES.map((category) => [
    category,
    { lane: 'system', category, templates: { in_app: { title: '{{ title }}' } } },
  ]),
);

const category = fc.constantFrom(...CATEGORIES);
const arrival = fc.record({ send: fc.constantFrom('notification', 'announcement', 'terms', 'notice'), category });
const itemAction = fc.record({
  act: fc.constantFrom('read', 'unread', 'archive', 'unarchive', 'delete', 'snooze', 'ack', 'end'),
  pick: fc.nat(),
});
const step = fc.oneof(
  { weight: 2, arbitrary: arrival },
  { weight: 8, arbitrary: itemAction },
  { weight: 1, arbitrary: fc.record({ readAll: fc.constantFrom(undefined, ...CATEGORIES) }) },
  { weight: 1, arbitrary: fc.constant({ wait: true }) },
);
const script = fc.tuple(
  fc.array(arrival, { minLength: 5, maxLength: 5 }),
  fc.array(step, { minLength: 45, maxLength: 45 }),
);

const owes = (item) => item.needAck && !item.acknowledged && !item.closed;

/** Changes an item of the model as the API should, and gives the status to expect. */
function expected(item, action) {
  if (item.state === 'gone' || (item.state === 'deleted' && action !== 'delete')) return 404;
  if (['archive', 'delete', 'snooze'].includes(action) && owes(item)) return 409;
  if (action === 'ack' && !owes(item)) return item.acknowledged ? 204 : 409;
  if (action === 'ack') item.acknowledged = true;
  if (action === 'ack' || action === 'read') item.everRead ||= !item.closed;
  if (action === 'archive' || action === 'delete') item.dismissed = true;
  const moves = {
    read: { unread: 'read' },
    ack: { unread: 'read' },
    unread: { read: 'unread', archived: 'unread', snoozed: 'unread' },
    archive: { unread: 'archived', read: 'archived', snoozed: 'archived' },
    unarchive: { archived: 'read' },
    snooze: { unread: 'snoozed', read: 'snoozed' },
  };
  item.state = action === 'delete' ? 'deleted' : (moves[action][item.state] ?? item.state);
  return 204;
}

async function play(steps) {
  const shop = await belfry.tenant({ users: [{ id: 'u' }], scenes });
  const user = await shop.asUser('u');
  const items = [];

  async function list(query) {
    const found = [];
    for (let cursor = ''; cursor !== undefined; ) {
      const page = await user.api.ok('GET', `/v1/inbox?limit=3${query}${cursor && `&cursor=${cursor}`}`);
      found.push(...page.items);
      cursor = page.cursor;
    }
    const times = found.map(({ createdAt }) => createdAt);
    expect(times).toEqual(times.toSorted().reverse());
    return found;
  }

  async function send({ send: kind, category }) {
    const title = `${kind} ${items.length}`;
    const broadcast = { title, body: '', category, audience: { all: true } };
    const [path, body] = {
      notification: ['/v1/notifications', { scene: category, to: 'u', data: { title } }],
      announcement: ['/v1/announcements', broadcast],
      terms: ['/v1/announcements', { ...broadcast, needAck: true }],
      notice: ['/v1/notices', broadcast],
    }[kind];
    const answer = await shop.api.ok('POST', path, body);
    await belfry.idle();
    const { id } = (await user.inbox()).find((item) => item.title === title);
    const needAck = kind === 'terms' || kind === 'notice';
    items.push({ id, title, kind, category, needAck, state: 'unread', path: `${path}/${answer.id ?? id}` });
  }

  async function act({ act: action, pick }) {
    const item = items[pick % items.length];
    if (action === 'end') {
      await shop.api.ok('POST', `${item.path}/${{ notification: 'recall', notice: 'close' }[item.kind] ?? 'withdraw'}`);
      await belfry.idle();
      Object.assign(item, item.kind === 'notice' ? { closed: true } : { state: 'gone' });
    } else if (item.state !== 'gone' || action !== 'delete') {
      const body = action === 'snooze' ? { until: belfry.time(100) } : undefined;
      const call =
        action === 'delete' ? ['DELETE', `/v1/inbox/${item.id}`] : ['POST', `/v1/inbox/${item.id}/${action}`, body];
      expect((await user.api(...call)).status, `${action} ${item.title}`).toBe(expected(item, action));
    }
  }

  async function compare(only) {
    const filter = only ? `&category=${only}` : '';
    const inState = (...states) =>
      items.filter((item) => states.includes(item.state) && (only ?? item.category) === item.category);
    const titles = (some) => some.map(({ title }) => title).sort();
    const [open, unread, archived, count, { pending }] = await Promise.all([
      ...['', '&state=unread', '&state=archived'].map((state) => list(state + filter)),
      user.api.ok('GET', `/v1/inbox/count?${filter}`),
      user.api.ok('GET', '/v1/inbox/highlights'),
    ]);
    expect([open, open.filter(({ read }) => !read), unread, archived, pending].map(titles)).toEqual(
      [
        ...[inState('unread', 'read'), inState('unread'), inState('unread'), inState('archived')],
        items.filter((item) => owes(item) && item.state !== 'gone'),
      ].map(titles),
    );
    expect(count.unread).toBe(unread.length);
  }

  for (const [index, each] of steps.entries()) {
    if (each.send) await send(each);
    else if (each.act) await act(each);
    else if (each.wait) {
      await belfry.advance(101);
      for (const item of items) if (item.state === 'snoozed') item.state = 'unread';
    } else {
      await user.api.ok('POST', '/v1/inbox/read-all', { category: each.readAll });
      const cleared = items.filter(
        (item) => item.state === 'unread' && !owes(item) && (each.readAll ?? item.category) === item.category,
      );
      for (const item of cleared) Object.assign(item, { state: 'read', dismissed: true });
    }
    await compare([undefined, ...CATEGORIES][index % 3]);
  }

  for (const { kind, path, everRead, dismissed, acknowledged } of items.filter(({ kind }) => kind !== 'notification')) {
    const { counts, totals } = await shop.api.ok('GET', path);
    const number = (truth) => Number(Boolean(truth));
    if (kind === 'notice') expect(totals).toMatchObject({ total: 1, acknowledged: number(acknowledged) });
    else
      expect(counts).toEqual({
        read: number(everRead),
        dismissed: number(dismissed && !everRead),
        acknowledged: number(acknowledged),
      });
  }
}

const scripts = await fc.sample(script, { seed: 4, numRuns: THOROUGH ? 3 : 1 });

test.each(scripts.map(([arrivals, steps]) => [[...arrivals, ...steps]]))(
  'under random actions on all three kinds, the count, every list and the totals agree with a model (%#)',
  play,
  120_000,
);
