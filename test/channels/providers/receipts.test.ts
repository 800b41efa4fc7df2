import { expect, test } from 'vitest';
import { readSesEvent } from '../../../lambdas/channels/email/ses.ts';
import { messageFor, providerNamed, useStandIns } from './rig.ts';

const rig = useStandIns();
const receive = (name, call, options = {}) => providerNamed(name).receive(rig.account(name, options), call);

const MEANING = {
  delivered: 'delivered',
  failed: 'failed',
  bounce: 'dead_address',
  complaint: 'complaint',
  stop: 'no_consent',
};
const REPORTS = {
  sendgrid: ['delivered', 'failed', 'bounce', 'complaint', 'stop'],
  twilio: ['delivered', 'failed', 'bounce'],
  aliyun: ['delivered', 'failed', 'bounce', 'stop'],
  wechat: ['delivered', 'failed'],
};

test.each(Object.entries(REPORTS).flatMap(([name, kinds]) => kinds.map((kind) => [name, kind])))(
  "%s's %s receipt names the message and its address",
  async (name, kind) => {
    const { call, messageId } = await rig.webhook(name, kind);
    const { to: address, reference } = messageFor(name);
    const { receipts, reply } = receive(name, call);
    const meaning = name === 'sendgrid' && kind === 'stop' ? 'unsubscribed' : MEANING[kind];
    expect(receipts).toMatchObject([{ kind: meaning, messageId, address }]);
    expect(receipts[0].reference).toBe(providerNamed(name).receiptsByMessageId ? undefined : reference);
    expect(reply.ok).toBe(true);
  },
);

test.each(['delivered', 'failed', 'bounce', 'complaint'])(
  "SES's %s event names the message and its address",
  async (kind) => {
    const { messageId } = await rig.send('ses');
    await rig.standIns.sendReceipt(rig.standIns.sent[0], kind);
    const { to: address, reference } = messageFor('ses');
    expect(readSesEvent(rig.events[0].detail)).toMatchObject([{ kind: MEANING[kind], messageId, address, reference }]);
  },
);

test("SES events that are not final, not Belfry's or not events give nothing", async () => {
  await rig.send('ses');
  for (const kind of ['pending', 'bounce']) await rig.standIns.sendReceipt(rig.standIns.sent[0], kind);
  const [delay, bounce] = rig.events.map(({ detail }) => detail);
  const untagged = { ...bounce, mail: { ...bounce.mail, tags: {} } };
  expect([delay, untagged, null, 'text'].flatMap(readSesEvent)).toEqual([]);
});

test.each(['twilio', 'sendgrid'])(
  "%s's news that is not final gives no receipt, so it cannot undo a delivery",
  async (name) => {
    expect(receive(name, (await rig.webhook(name, 'pending')).call).receipts).toEqual([]);
  },
);

test.each(['sendgrid', 'twilio', 'wechat'])(
  "%s refuses a receipt that is unsigned or another tenant's",
  async (name) => {
    const { call } = await rig.webhook(name, 'delivered');
    expect(receive(name, call, { tenant: 'market' })).toBeUndefined();
    expect(
      receive(name, { ...call, headers: new Headers(), url: call.url.replace(/&signature=\w+/, '') }),
    ).toBeUndefined();
  },
);

test.each(['sendgrid', 'twilio'])('%s refuses a receipt whose body was changed', async (name) => {
  const { call } = await rig.webhook(name, 'delivered');
  const body = Buffer.from(call.body.toString().replace('delivered', 'failed'));
  expect(receive(name, { ...call, body })).toBeUndefined();
});

test('a Twilio receipt cannot be moved to another delivery', async () => {
  const { call } = await rig.webhook('twilio', 'delivered');
  expect(receive('twilio', { ...call, url: call.url.replace('ref_1', 'ref_2') })).toBeUndefined();
});

test('a reply of STOP withdraws consent and START gives it back, and neither is texted an answer', async () => {
  const { to: address } = messageFor('twilio');
  const stop = receive('twilio', (await rig.webhook('twilio', 'stop')).call);
  expect(stop.receipts).toEqual([{ kind: 'no_consent', address, code: 'STOP' }]);
  expect(await stop.reply.text()).toBe('<Response/>');
  const start = receive('twilio', (await rig.webhook('twilio', 'start')).call);
  expect(start).toMatchObject({ receipts: [], consents: [{ address, granted: true }] });
});

test.each([
  ['+8613125550143', '8613125550143'],
  ['+13125550143', '0013125550143'],
  ['+447700900123', '447700900123'],
])('Aliyun is given %s as %s, and its report names the same number', async (to, dialled) => {
  const { call } = await rig.webhook('aliyun', 'bounce', { to });
  expect(rig.calls[0].url.searchParams.get('PhoneNumbers')).toBe(dialled);
  expect(receive('aliyun', call).receipts).toMatchObject([{ address: to, reference: 'ref_1-A' }]);
});

test('an odd entry in a batch does not hide the others, and a body that is not JSON gives nothing', async () => {
  const { call } = await rig.webhook('aliyun', 'delivered');
  const body = Buffer.from(JSON.stringify([null, { success: 'maybe' }, ...JSON.parse(call.body)]));
  const { receipts, reply } = receive('aliyun', { ...call, body });
  expect(receipts).toMatchObject([{ kind: 'delivered' }]);
  expect(await reply.json()).toEqual({ code: 0, msg: 'ok' });
  expect(receive('aliyun', { ...call, body: Buffer.from('<') }).receipts).toEqual([]);
});
