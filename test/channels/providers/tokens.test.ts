import { describe, expect, test, vi } from 'vitest';
import { useStandIns } from './rig.ts';

const rig = useStandIns();
const tokenCalls = () => rig.calls.filter(({ url }) => url.pathname.endsWith('token'));

describe.each([
  ['wechat', { status: 200, body: { errcode: 40001 } }],
  ['fcm', { status: 401, body: { error: { status: 'UNAUTHENTICATED' } } }],
])('%s', (name, rejection) => {
  const sendThirty = (account) =>
    Promise.all(Array.from({ length: 30 }, (_, n) => rig.send(name, { to: `u${n}` }, account)));

  test('30 first sends share one token', async () => {
    await sendThirty(rig.account(name));
    expect(tokenCalls()).toHaveLength(1);
    expect(rig.standIns.sent).toHaveLength(30);
  });

  test('after the token is revoked, 30 parallel sends share one new token and each arrives once', async () => {
    const account = rig.account(name);
    await rig.send(name, {}, account);
    rig.standIns.revokeTokens(name);
    const outcomes = await sendThirty(account);
    expect(outcomes.filter(({ kind }) => kind === 'sent')).toHaveLength(30);
    expect(rig.standIns.sent).toHaveLength(31);
    expect(tokenCalls()).toHaveLength(2);
  });

  test("a second worker's token does not cancel the first's", async () => {
    const [first, second] = [rig.account(name), rig.account(name)];
    for (const account of [first, second, first]) await rig.send(name, {}, account);
    expect(tokenCalls()).toHaveLength(2);
  });

  test('a token that is rejected again is not refreshed again', async () => {
    rig.standIns.script({}, rejection, rejection, rejection);
    expect((await rig.send(name)).kind).not.toBe('sent');
    expect(rig.standIns.refused).toHaveLength(2);
  });

  test('a token is renewed before it expires', async () => {
    const account = rig.account(name);
    await rig.send(name, {}, account);
    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 7170_000);
    await rig.send(name, {}, account);
    expect(tokenCalls()).toHaveLength(2);
  });

  test('a token request that times out is a retry, not an unknown send, and is not remembered', async () => {
    const account = rig.account(name);
    vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(AbortSignal.abort());
    expect(await rig.send(name, {}, account)).toEqual({ kind: 'retry', code: 'timeout' });
    expect(await rig.send(name, {}, account)).toMatchObject({ kind: 'sent' });
  });
});
