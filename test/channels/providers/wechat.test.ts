import { describe, expect, test } from 'vitest';
import { wechat } from '../../../lambdas/channels/mini_program/wechat.ts';
import { RECEIPT_URL, useStandIns } from './rig.ts';

const rig = useStandIns();
const sendFields = (variables) => rig.send('wechat', { content: { templateId: 'tpl-1', variables } });

test.each([
  ['character_string2', ['ORD-7001_a', 'x'.repeat(32)], ['订单1', 'x'.repeat(33), 'a\nb']],
  ['number1', ['12', '0.5'], ['12件', '1'.repeat(33)]],
  ['letter1', ['abc'], ['a1']],
  ['symbol1', ['%+'], ['a', '++++++']],
  ['amount3', ['¥12.50', '12元', '￥1'], ['twelve', '$$1', '12345678901']],
  ['time4', ['15:01', '2019年10月1日 15:01:02', '9:00~17:30'], ['25:00', '3pm', '2019-10-01T15:01:00Z']],
  ['date5', ['2019年10月1日', '2019-10-01 15:01', '2019/10/1 ~ 2019/10/7'], ['tomorrow']],
  ['phrase6', ['已支付'], ['Paid', '已经支付完成']],
  ['name7', ['张三', 'Mary-Jane Watson'], ['张'.repeat(11), 'a'.repeat(21)]],
  ['phone_number8', ['+86-0766-66888866'], ['call me']],
  ['car_number9', ['粤A8Z888挂'], ['粤A8Z888888']],
])('%s takes %j unchanged, and is named when it is one of %j', async (field, good, bad) => {
  for (const value of good) await sendFields({ [field]: value });
  for (const value of bad) {
    expect(await sendFields({ [field]: value })).toEqual({ kind: 'bad_message', code: `invalid_${field}` });
  }
  expect(rig.standIns.sent.map(({ variables }) => variables[field])).toEqual(good);
});

test.each([
  ['好'.repeat(20), '好'.repeat(20)],
  ['好'.repeat(21), `${'好'.repeat(19)}…`],
  [`${'好'.repeat(17)}👩‍🔧`, `${'好'.repeat(17)}…`],
  ['two\r\nlines\n', 'two lines'],
])('the thing %j is sent as %j', async (thing1, sent) => {
  await sendFields({ thing1 });
  expect(rig.standIns.sent[0].variables).toEqual({ thing1: sent });
});

test('an empty field is refused by name', async () => {
  expect(await sendFields({ thing1: 'Tea', thing2: ' ' })).toEqual({ kind: 'bad_message', code: 'empty_thing2' });
});

test('HTTP 200 with errcode 47003 fails with that code, and errcode 0 succeeds', async () => {
  rig.standIns.script({}, { status: 200, body: { errcode: 47003 } });
  expect(await rig.send('wechat')).toEqual({ kind: 'bad_message', code: '47003' });
  expect(await rig.send('wechat')).toMatchObject({ kind: 'sent' });
});

// The token, key, signatures and ciphertext are the worked examples of WeChat's message push guide.
describe('pushes', () => {
  const PLAIN = 'signature=f464b24fc39322e44b38aa78f5edd27bd1441696&timestamp=1714036504&nonce=1514711492';
  const ENCRYPTED = 'msg_signature=046e02f8204d34f8ba5fa3b1db94908f3df2e9b3&timestamp=1714112445&nonce=415670741';
  const Encrypt =
    '+qdx1OKCy+5JPCBFWw70tm0fJGb2Jmeia4FCB7kao+/Q5c/ohsOzQHi8khUOb05JCpj0JB4RvQMkUyus8TPxLKJGQqcvZqzDpVzazhZv6JsXUnnR8XGT740XgXZUXQ7vJVnAG+tE8NUd4yFyjPy7GgiaviNrlCTj+l5kdfMuFUPpRSrfMZuMcp3Fn2Pede2IuQrKEYwKSqFIZoNqJ4M8EajAsjLY2km32IIjdf8YL/P50F7mStwntrA2cPDrM1kb6mOcfBgRtWygb3VIYnSeOBrebufAlr7F9mFUPAJGj04=';
  const encodingAesKey = 'A'.repeat(43);

  function receive(query, body, { appId = 'wxba5fad812f8e6fb9', ...secrets } = {}) {
    const account = { settings: { appId }, secrets: { pushToken: 'AAAAA', ...secrets } };
    const call = { method: body ? 'POST' : 'GET', url: `${RECEIPT_URL}&${query}`, body: Buffer.from(body ?? '') };
    return wechat.receive(account, call);
  }
  const xmlEvent = (event, items) =>
    `<xml><FromUserName><![CDATA[openid-1]]></FromUserName>\n<MsgType><![CDATA[event]]></MsgType>
    <Event><![CDATA[${event}]]></Event><Wrap>${items.map((item) => `<List>${item}</List>`).join('')}</Wrap></xml>`;
  const choice = (id, status) =>
    `<TemplateId><![CDATA[${id}]]></TemplateId><SubscribeStatusString><![CDATA[${status}]]></SubscribeStatusString>`;

  test('the set-up call is echoed only when it is signed with the token', async () => {
    expect(await receive(`${PLAIN}&echostr=437512`).reply.text()).toBe('437512');
    expect(receive(`${PLAIN}&echostr=437512`, undefined, { pushToken: 'BBBBB' })).toBeUndefined();
    expect(receive(`${PLAIN}&echostr=437512`, undefined, { pushToken: undefined })).toBeUndefined();
  });

  test.each([
    xmlEvent('subscribe_msg_sent_event', ['<MsgID>2794188253209100289</MsgID><ErrorCode>0</ErrorCode>']),
    `{"FromUserName":"openid-1","MsgType":"event","Event":"subscribe_msg_sent_event",
      "List":{"MsgID":2794188253209100289,"ErrorCode":0}}`,
  ])('a MsgID past 2^53 keeps its digits (format %#)', (body) => {
    const receipt = { kind: 'delivered', messageId: '2794188253209100289', address: 'openid-1' };
    expect(receive(PLAIN, body).receipts).toEqual([receipt]);
  });

  test('consent is reported per template and suppresses nothing; a declined pop-up withdraws none', () => {
    const popup = receive(PLAIN, xmlEvent('subscribe_msg_popup_event', [choice('a', 'reject'), choice('b', 'accept')]));
    const change = receive(PLAIN, xmlEvent('subscribe_msg_change_event', [choice('a', 'reject')]));
    expect(popup).toMatchObject({ receipts: [], consents: [{ address: 'openid-1', templateId: 'b', granted: true }] });
    expect(change).toMatchObject({
      receipts: [],
      consents: [{ address: 'openid-1', templateId: 'a', granted: false }],
    });
  });

  test("a user's chat message that quotes an event is not one", () => {
    const quoted = xmlEvent('subscribe_msg_sent_event', ['<MsgID>1</MsgID><ErrorCode>0</ErrorCode>']);
    const chat = `<xml><FromUserName>openid-2</FromUserName><MsgType>text</MsgType><Content>${quoted}</Content></xml>`;
    expect(receive(PLAIN, chat).receipts).toEqual([]);
  });

  test.each([JSON.stringify({ Encrypt }), `<xml><Encrypt><![CDATA[${Encrypt}]]></Encrypt></xml>`])(
    'an encrypted push is taken only with the right key, app id and signature (format %#)',
    async (body) => {
      expect(await receive(ENCRYPTED, body, { encodingAesKey }).reply.text()).toBe('success');
      expect(receive(ENCRYPTED, body, { encodingAesKey: 'B'.repeat(43) })).toBeUndefined();
      expect(receive(ENCRYPTED, body, { encodingAesKey, appId: 'wx0000000000000000' })).toBeUndefined();
      expect(receive(ENCRYPTED, body.replace('+qdx', '+qdy'), { encodingAesKey })).toBeUndefined();
    },
  );

  test('an account with an encryption key refuses a plain push', () => {
    expect(receive(PLAIN, xmlEvent('subscribe_msg_sent_event', []), { encodingAesKey })).toBeUndefined();
  });
});
