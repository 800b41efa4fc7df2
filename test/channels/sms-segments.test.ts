import { expect, test } from 'vitest';
import { smsSegments } from '../../lambdas/channels/sms/segments.ts';

test.each([
  ['no text', '', 'GSM-7', 0, 0],
  ['160 letters', 'é'.repeat(160), 'GSM-7', 160, 1],
  ['161 letters', 'a'.repeat(161), 'GSM-7', 161, 2],
  ['307 letters', 'a'.repeat(307), 'GSM-7', 307, 3],
  ['escaped signs', '€[]^\\', 'GSM-7', 10, 1],
  ['an escape across two parts', `${'a'.repeat(152)}€${'a'.repeat(152)}`, 'GSM-7', 306, 3],
  ['a backtick', '`', 'UCS-2', 1, 1],
  ['70 Chinese characters', '通'.repeat(70), 'UCS-2', 70, 1],
  ['one curly quote among 70 letters', `${'a'.repeat(70)}’`, 'UCS-2', 71, 2],
  ['an emoji across two parts', `${'通'.repeat(66)}😀${'通'.repeat(66)}`, 'UCS-2', 134, 3],
])('%s is counted as carriers count it', (_name, text, encoding, units, segments) => {
  expect(smsSegments(text)).toEqual({ encoding, units, segments });
});
