import { describe, expect, test, vi } from 'vitest';
import { startStandIns } from '../../../local/stand-ins/server.ts';
import { messageFor, PROVIDERS, TEXT, useStandIns } from './rig.ts';

const rig = useStandIns();

describe.each(PROVIDERS)('$name', (provider) => {
  const { name } = provider;
  const { to } = messageFor(name);
  const answerWith = (answer) => {
    rig.standIns.script({ provider: name }, answer);
    return rig.send(name);
  };

  test('an accepted message is sent once, with its address and text unchanged', async () => {
    const outcome = await rig.send(name);
    expect(rig.standIns.sent).toMatchObject([{ channel: provider.channel, provider: name, to }]);
    const [item] = rig.standIns.sent;
    expect(outcome).toEqual({ kind: 'sent', messageId: item.messageId });
    expect(item.variables ? Object.values(item.variables) : [item.text]).toEqual([TEXT]);
  });

  test('a provider that is down gives a retry, and is not asked twice', async () => {
    const account = rig.account(name);
    await rig.send(name, {}, account);
    rig.standIns.setMode(provider.channel, { mode: 'down' });
    expect(await rig.send(name, {}, account)).toMatchObject({ kind: 'retry' });
    expect(rig.standIns.refused).toHaveLength(1);
    expect(await rig.send(name)).toMatchObject({ kind: 'retry' });
    expect(rig.standIns.sent).toHaveLength(1);
  });

  test('a refused connection gives a retry, since nothing left', async () => {
    const gone = await startStandIns({ putEvent() {} });
    await gone.close();
    rig.pointAt(gone.url);
    // An AWS client keeps the endpoint that it first saw.
    vi.resetModules();
    const { allProviders } = await import('../../../lambdas/channels/adapters.ts');
    const fresh = (await allProviders()).find((each) => each.name === name);
    expect(await fresh.send(rig.account(name), messageFor(name))).toEqual({ kind: 'retry', code: 'unreachable' });
  });

  test('a message accepted and never answered is unknown after 8 seconds, and is not sent again', async () => {
    const clock = new AbortController();
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(clock.signal);
    const outcome = answerWith('hang');
    await expect.poll(() => rig.standIns.sent, { timeout: 4000 }).toHaveLength(1);
    clock.abort(new DOMException('Timed out', 'TimeoutError'));
    expect(await outcome).toEqual({ kind: 'unknown', code: 'timeout' });
    expect(timeout).toHaveBeenCalledWith(8000);
    expect(rig.standIns.sent).toHaveLength(1);
  });

  test('a connection dropped after the send is unknown, and the message is not sent again', async () => {
    expect(await answerWith('drop')).toEqual({ kind: 'unknown', code: 'connection_lost' });
    expect(rig.standIns.sent).toHaveLength(1);
  });

  test.each(['retry', 'provider_fault', 'bad_message'])("the provider's %s error is read as such", async (kind) => {
    const outcome = await answerWith(kind);
    expect(outcome.kind).toBe(kind);
    expect(outcome.perMessage ?? outcome.perRecipient).toBeUndefined();
  });

  test('a send above the rate is read as a throttle, and an outage is not', async () => {
    rig.standIns.setQuota(name, { perSecond: 0.001 });
    expect(await rig.send(name)).toMatchObject({ kind: 'sent' });
    expect(await rig.send(name)).toMatchObject({ kind: 'retry', throttled: true });
    rig.standIns.reset();
    expect((await answerWith('unavailable')).throttled).toBeUndefined();
  });

  test.each([
    [200, '<html>Welcome</html>', 'unknown'],
    [200, {}, 'unknown'],
    [200, 'null', 'unknown'],
    [502, '<html>Bad gateway</html>', 'retry'],
    [504, '<html>Gateway timeout</html>', 'unknown'],
    [403, '', 'provider_fault'],
  ])('HTTP %i with the body %j is %s', async (status, body, kind) => {
    expect(await answerWith({ status, body })).toMatchObject({ kind });
  });

  test('a redirect is not followed', async () => {
    const location = `${rig.standIns.url}/elsewhere.example.com/`;
    expect(await answerWith({ status: 307, headers: { location } })).toEqual({
      kind: 'provider_fault',
      code: 'http_307',
    });
  });

  test("wrong credentials are the account's fault, and nothing is sent", async () => {
    const secrets = rig.account(name, { tenant: 'market' }).secrets;
    if (secrets.apiKey) secrets.apiKey += 'x';
    // IAM stands in for the secrets of a provider that sends on the deployment's role.
    if (provider.identity) rig.standIns.script({ provider: name }, { status: 403 });
    const outcome = await rig.send(name, {}, rig.account(name, { secrets }));
    expect(outcome).toEqual({ kind: 'provider_fault', code: expect.stringMatching(/^[\w.]+$/) });
    expect(rig.standIns.sent).toEqual([]);
  });

  test('an error that quotes the address, the text and the secrets gives a code with none of them', async () => {
    const quote = [to, TEXT, ...Object.values(rig.account(name).secrets)].join(' ');
    const error = { code: quote, status: quote, message: quote };
    const body = { ...error, Code: quote, errcode: quote, errmsg: quote, error, errors: [error] };
    expect((await answerWith({ status: 400, body })).code).toBe('http_400');
  });

  test('settings and secrets refuse unknown fields, long values and anything that could steer a URL', () => {
    const account = rig.account(name);
    for (const part of ['settings', 'secrets']) {
      const accepts = (changes) => provider[part].safeParse({ ...account[part], ...changes }).success;
      expect(accepts({})).toBe(true);
      expect(accepts({ host: 'example.com' })).toBe(false);
      for (const field of Object.keys(provider[part].shape)) expect(accepts({ [field]: 'a'.repeat(5000) })).toBe(false);
    }
    for (const [field, value] of Object.entries(account.settings)) {
      // Aliyun's signature is free text, and travels encoded in the query.
      if (field === 'signName' || field === 'webhookKey') continue;
      expect(provider.settings.safeParse({ ...account.settings, [field]: `${value}/../x?` }).success).toBe(false);
    }
  });

  test('credentials pasted with a line break after them still work', async () => {
    const padded = Object.entries(rig.account(name).secrets).map(([field, value]) => [field, ` ${value}\r\n`]);
    const account = rig.account(name, { secrets: Object.fromEntries(padded) });
    expect(await rig.send(name, {}, account)).toMatchObject({ kind: 'sent' });
  });

  test('20 messages of two tenants through one warm worker each use their own account', async () => {
    const accounts = ['red', 'blue'].map((tenant) => rig.account(name, { tenant }));
    for (let n = 0; n < 20; n++) await rig.send(name, {}, accounts[n % 2]);
    const senders = rig.standIns.sent.map(({ account, from }) => `${account} ${from}`);
    expect(senders).toEqual(Array.from({ length: 20 }, (_, n) => senders[n % 2]));
    // SNS has one sender for the whole AWS account.
    expect(new Set(senders).size).toBe(name === 'sns' ? 1 : 2);
  });
});

test.each([
  ...['twilio', 'aliyun', 'jpush', 'fcm'].map((name) => [name, 'dead_address', { kind: 'dead_address' }]),
  ...['twilio', 'aliyun', 'wechat'].map((name) => [name, 'no_consent', { kind: 'no_consent' }]),
  ...['aliyun', 'wechat'].map((name) => [name, 'recipient_limit', { kind: 'retry', perRecipient: true }]),
])("%s's %s error is laid on the recipient", async (name, refusal, outcome) => {
  rig.standIns.script({ provider: name }, refusal);
  expect(await rig.send(name)).toMatchObject(outcome);
});

test.each([
  ['aliyun', { body: 'Hello' }, 'missing_template_id'],
  ['twilio', { templateId: 'SMS_1' }, 'missing_body'],
  ['sns', { templateId: 'SMS_1' }, 'missing_body'],
  ['ses', { templateId: 'd-1' }, 'missing_subject'],
  ['ses', { subject: 'Hello' }, 'missing_body'],
  ['sendgrid', { text: 'Hello' }, 'missing_subject'],
  ['sendgrid', { subject: 'Hello' }, 'missing_body'],
  ['wechat', {}, 'missing_template_id'],
])('%s, given only %j, passes the message on as %s with its health intact', async (name, content, code) => {
  expect(await rig.send(name, { content })).toEqual({ kind: 'provider_fault', code, perMessage: true });
  expect([...rig.calls, ...rig.standIns.sent]).toEqual([]);
});

test.each([
  'PRODUCT_UN_SUBSCRIPT',
  'PRODUCT_UNSUBSCRIBE',
  'ACCOUNT_NOT_EXISTS',
  'SECURITY_FROZEN_ACCOUNT',
  'SMS_SIGN_ILLEGAL',
])("Aliyun's %s is a fault of the account, and not of one message", async (name) => {
  const code = `isv.${name}`;
  rig.standIns.script({ provider: 'aliyun' }, { status: 200, body: { Code: code } });
  expect(await rig.send('aliyun')).toEqual({ kind: 'provider_fault', code });
});
