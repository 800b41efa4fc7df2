// A deploy finds messages in its queues, records in its stream and receipts on their way, and must do what they ask.
// The fixture has those that release 0.1.0 wrote, with what it had stored by then, and is never written again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { titles } from '../support/scenes.ts';
import { storesOf } from '../support/stores.ts';

const belfry = useBelfry({
  // The sweeper would find the same work in the tables, and hide a message that did nothing.
  editTemplate({ Resources }) {
    for (const [id, { Type }] of Object.entries(Resources))
      if (Type === 'AWS::Scheduler::Schedule') delete Resources[id];
  },
});

const [head, ...lines] = readFileSync(join(import.meta.dirname, 'released-messages.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const stored = lines.filter(({ work }) => !work);
const underWay = Map.groupBy(
  lines.filter(({ work }) => work),
  ({ work }) => work,
);
/** Past the longest delay that a message was sent with. */
const DELAY_SECONDS = 61;

beforeAll(async () => {
  const { runtime } = belfry;
  for (const { ref } of runtime.stack.all('AWS::SecretsManager::Secret')) {
    runtime.database.save(ref, head.secrets[/(Master|Operator)Key/.exec(ref)[0]]);
  }
  await runtime.advance((head.now - runtime.now()) / 1000 + DELAY_SECONDS);
  const resume = runtime.dropStream();
  await Promise.all(stored.map(storesOf(runtime).write));
  resume();
});

async function deliver({ queue, body, record, sent, url }) {
  const { runtime } = belfry;
  if (queue) runtime.queues.find(({ name }) => name === queue).send({ body });
  if (sent) {
    const response = await runtime.standIns.sendReceipt(sent, 'delivered', runtime.httpUrl + url);
    expect(response.status).toBeLessThan(300);
  }
  if (record) {
    // Only a write puts a record in the stream, so the release's record takes the place of an idle write's.
    const stop = runtime.tapStream((written) => [{ ...written, ...record }]);
    await storesOf(runtime).write({ table: 'inbox', item: { pk: { S: 'idle' }, sk: { S: crypto.randomUUID() } } });
    stop();
  }
}

const server = (...call) => belfry.as(head.key).ok(...call);
const tokenOf = async (user: string) => (await server('POST', '/v1/tokens', { user })).token;

// Each of these gives a way to look at the outcome of some work. `id` is what the release answered when it took it on.
const answer = (path: string) => (id) => () => server('GET', path.replace('{id}', id));
const notification = answer('/v1/notifications/{id}');
const inbox = (user: string) => async () => {
  const api = belfry.as(await tokenOf(user));
  return async () => titles((await api.ok('GET', '/v1/inbox')).items);
};
const channelsSent = (user: string) => () => () =>
  belfry.runtime.standIns.sent
    .filter(({ text }) => text.endsWith(user))
    .map(({ channel }) => channel)
    .sort();
const statusEvents = (id) => () =>
  belfry.runtime.events.filter(({ detail }) => detail.id === id).map(({ detail }) => detail.type);
const alerts = (user: string) => async () => {
  const { frames } = await belfry.socket(`?token=${encodeURIComponent(await tokenOf(user))}`);
  return () => frames.map(({ type, alert }) => alert ?? type);
};
const delivery = (channel: string) => (id) => async () =>
  (await notification(id)()).deliveries.find((each) => each.channel === channel);
const removal = () => () => belfry.as(head.secrets.OperatorKey).ok('GET', '/v1/tenants/gone/removal');
const both =
  (...ways) =>
  async (id) => {
    const looks = await Promise.all(ways.map((way) => way(id)));
    return () => Promise.all(looks.map((look) => look()));
  };

const EVERY_CHANNEL = ['app_push', 'email', 'mini_program', 'sms'];
const some = expect.toSatisfy((count) => count > 0);

/** By the fixture's name for some work: where to look, and what shows that it is done. */
const OUTCOMES = {
  // First, since a page of a backlog is dropped after five minutes.
  'catch-up': [inbox('catch-up'), JSON.parse(underWay.get('catch-up')[0].body).rows.map(() => 'catch-up')],
  'event order': [inbox('event-order'), ['event-order']],
  'event system': [inbox('event-system'), ['event-system']],
  'event passed on': [inbox('event-passed'), ['event-passed']],
  send: [channelsSent('send'), EVERY_CHANNEL],
  'send system': [channelsSent('send-system'), ['email']],
  'send marketing': [channelsSent('send-marketing'), ['email']],
  release: [inbox('release'), ['release']],
  'release digest': [inbox('digest'), ['digest of 2']],
  report: [statusEvents, ['delivered', 'read']],
  record: [answer('/v1/notices/{id}'), { totals: { acknowledged: 1 } }],
  alert: [alerts('alert'), ['toast']],

  'due task': [inbox('task'), ['task']],
  'due batch': [inbox('batch'), ['batch']],
  'due list': [answer('/v1/lists/{id}'), { status: 'ready', accepted: 2 }],
  'due announcements': [alerts('broadcast'), ['toast']],
  'due round remind': [answer('/v1/notices/{id}/recipients'), { items: [{ remindedAt: expect.any(String) }] }],
  'due round close': [answer('/v1/notices/{id}'), { status: 'closed' }],
  'due retry': [channelsSent('retry'), ['email']],
  'due stragglers': [inbox('stragglers'), []],
  // These two end with a second pass, minutes later.
  'due users': [answer('/v1/users/erasure?user=erase'), { cleared: some }],
  'due tenant': [removal, { deleted: some }],

  'signal order': [both(alerts('signal-order'), channelsSent('signal-order')), [['toast'], EVERY_CHANNEL]],
  'signal low': [alerts('signal-low'), ['silent']],
  'signal high': [alerts('signal-high'), ['persistent']],
  'signal release': [inbox('signal-release'), ['signal-release']],
  'signal read': [both(alerts('signal-read'), statusEvents), [['inbox.changed'], ['read']]],
  'signal read all': [alerts('signal-read-all'), ['inbox.changed']],

  // No push provider sends receipts.
  'receipt ses': [() => delivery('email')(head.ids.receipt), { status: 'delivered' }],
  'receipt twilio': [() => delivery('sms')(head.ids.receipt), { status: 'delivered' }],
  'receipt wechat': [() => delivery('mini_program')(head.ids.receipt), { status: 'delivered' }],
  'receipt sendgrid': [
    () => delivery('email')(head.ids['receipt-second']),
    { status: 'delivered', attempts: [{ provider: 'ses' }, { provider: 'sendgrid', receipt: 'delivered' }] },
  ],
};

test('all the work in the fixture has an outcome to check', () => {
  expect(new Set(underWay.keys())).toEqual(new Set(Object.keys(OUTCOMES)));
});

test.each(Object.keys(OUTCOMES))('what the release left under way is done: %s', async (work) => {
  const [prepare, done] = OUTCOMES[work];
  const look = await prepare(head.ids[work]);
  await belfry.idle();
  expect(await look()).not.toMatchObject(done);

  for (const each of underWay.get(work)) await deliver(each);
  await belfry.idle();
  await expect.poll(look).toMatchObject(done);
  expect(belfry.logs().filter(({ level }) => level === 'error')).toEqual([]);
});
