import { createHmac } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { twilio } from '../../lambdas/channels/sms/twilio.ts';

const url = 'https://api.example.com/v1/receipts/shop/sms/main?key=k';

function read(Body, more = {}) {
  const form = new URLSearchParams({ From: '+12025550143', SmsStatus: 'received', Body, ...more });
  form.sort();
  const signature = createHmac('sha1', 'token').update(url + [...form].flat().join(''));
  const headers = new Headers({ 'x-twilio-signature': signature.digest('base64') });
  const call = { method: 'POST', url, headers, body: Buffer.from(String(form)) };
  const { receipts, consents = [] } = twilio.receive({ secrets: { authToken: 'token' } }, call);
  return [...receipts.map(({ kind }) => kind), ...consents.map(() => 'start')].join();
}

test.each([
  ...['Stop.', 'STOP!!!', '"stop"', 'Stop 🛑', 'ＳＴＯＰ', 'S.T.O.P.', 'stooop', 'stop '.repeat(40), 'Stop all'],
  ...[
    'Please stop',
    'stop, thanks',
    'Opt-out',
    'opt me out',
    'Unsubscribe me please',
    'Quit.',
    'End',
    'Cancel!',
    'Quit please',
  ],
  ...['Stop texting me', 'Don’t text me again', 'No more texts', 'Take me off your list', 'I want to opt out'],
  ...['Can you please stop sending me these messages?', 'I don’t want any more texts', 'I revoke my consent'],
  ...['I never signed up for this. STOP', 'Stop\nSent from my phone', 'Wrong number, stop texting me'],
  ...['stop, wrong number', 'Wrong number stop', 'Not interested, stop', 'Stop with the texts', 'STOP to opt out'],
  ...['I no longer want these messages', 'ARRÊT', '退订。', 'TD'],
])('the reply %j opts out', (reply) => expect(read(reply)).toBe('no_consent'));

test.each([
  ...['', '👍', 'No', 'Thanks', 'Please', 'Don’t stop', 'Do not unsubscribe me', 'Never stop texting me'],
  ...[
    'Cancel my order',
    'Can you cancel?',
    'I want to cancel',
    'Cancel. I ordered the wrong size',
    'Can you stop by at 5?',
    'Leave it at the bus stop',
  ],
  ...['If it is late, stop', 'Stop sending it to my old address', 'When does the sale end?', 'nonstop', 'Stop 12'],
  ...['Liked “Your order has shipped. Reply STOP to opt out.”', 'When do you start?', 'Start?', 'Do not start'],
  ...['Wrong number', 'Not interested, cancel', 'Wrong number on the parcel, stop it'],
])('the reply %j changes nothing', (reply) => expect(read(reply)).toBe(''));

test.each(['START', 'Start.', 'unstop please'])('the reply %j opts in', (reply) => expect(read(reply)).toBe('start'));

test("an account's own keyword means what Twilio says it means", () => {
  const meanings = ['STOP', 'START', 'HELP'].map((OptOutType) => read('Basta', { OptOutType }));
  expect(meanings).toEqual(['no_consent', 'start', '']);
});

test('each keyword opts out in any case and among any punctuation', () => {
  const keyword = fc.mixedCase(fc.constantFrom('stop', 'quit', 'end', 'revoke', 'opt out', 'cancel', 'unsubscribe'));
  const marks = fc.string({ unit: fc.constantFrom(...' \n.,!?"“”*-()。！🙏\u200b') });
  const optsOut = (before, word, after) => read(before + word + after) === 'no_consent';
  fc.assert(fc.property(marks, keyword, marks, optsOut), { seed: 1 });
});
