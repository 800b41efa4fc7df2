import dns from 'node:dns';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createServer as createTcpServer, getDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { messageFor, PROVIDERS, useStandIns } from './rig.ts';

const rig = useStandIns();
const NAMES = PROVIDERS.map(({ name }) => name);
const UNREACHABLE = { kind: 'retry', code: 'unreachable' };

async function listen(server) {
  server.on('connection', (socket) => onTestFinished(() => void socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** An AWS client keeps the endpoint that it first saw, so the provider is loaded anew. */
async function senderAt(url, name) {
  rig.pointAt(url);
  vi.resetModules();
  const { allProviders } = await import('../../../lambdas/channels/adapters.ts');
  const [provider, account] = [(await allProviders()).find((each) => each.name === name), rig.account(name)];
  return () => provider.send(account, messageFor(name));
}

test.each(NAMES)('%s sends 10 of 10 through a server that resets any connection used before', async (name) => {
  const used = new WeakSet();
  const server = createServer((incoming, response) => {
    const { socket, method, headers, url } = incoming;
    if (used.has(socket)) return socket.resetAndDestroy();
    used.add(socket);
    const passOn = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(rig.standIns.url + url, { method, headers, agent: false }, passOn));
  });
  const send = await senderAt(`http://${await listen(server)}`, name);
  const kinds = [];
  for (let count = 0; count < 10; count++) kinds.push((await send()).kind);
  expect(kinds).toEqual(Array(10).fill('sent'));
  expect(rig.standIns.sent).toHaveLength(10);
});

test.each(NAMES)('%s gives a retry when the connection ends during the TLS handshake', async (name) => {
  const server = createTcpServer((socket) => socket.once('data', () => socket.end()));
  const send = await senderAt(`https://${await listen(server)}`, name);
  expect(await send()).toEqual(UNREACHABLE);
});

test('a fetch that is still connecting at the deadline gives a retry', async () => {
  const clock = new AbortController();
  vi.spyOn(AbortSignal, 'timeout').mockReturnValue(clock.signal);
  const server = createTcpServer(() => clock.abort(new DOMException('Timed out', 'TimeoutError')));
  const send = await senderAt(`https://${await listen(server)}`, 'twilio');
  expect(await send()).toEqual(UNREACHABLE);
});

test('an AWS client that cannot connect gives a retry before the deadline makes it unknown', async () => {
  vi.spyOn(AbortSignal, 'timeout').mockReturnValue(new AbortController().signal);
  vi.spyOn(dns, 'lookup').mockImplementation(() => {});
  const send = await senderAt(rig.standIns.url.replace('127.0.0.1', 'localhost'), 'ses');
  expect(await send()).toEqual(UNREACHABLE);
});

test("each of a provider's addresses gets over a second to connect", () => {
  expect(getDefaultAutoSelectFamilyAttemptTimeout()).toBeGreaterThan(1000);
});
