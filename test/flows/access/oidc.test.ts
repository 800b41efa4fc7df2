import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { json } from '../../../local/wire.ts';
import { useBelfry } from '../../support/belfry.ts';
import { note, people, send, titles } from '../../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const [genuine, other] = await Promise.all([generateKeyPair('RS256'), generateKeyPair('RS256')]);

/** A tenant that trusts an issuer, which the test itself answers for. */
async function setUp(settings = {}) {
  const shop = await belfry.tenant({ users: people('u1'), scenes: { note: note() }, accounts: false });
  const issuer = `https://login.example.com/${shop.id}`;
  const keys = [{ ...(await exportJWK(genuine.publicKey)), kid: 'k1', alg: 'RS256' }];
  const stopIssuer = belfry.intercept({ service: 'provider', input: issuer }, async ({ action }) =>
    json(action.endsWith('/jwks') ? { keys } : { issuer, jwks_uri: `${issuer}/jwks` }),
  );
  await shop.api.ok('PUT', '/v1/tenant/oidc', { issuer, audience: 'web', ...settings });
  const claims = (more) => {
    const iat = Math.floor(belfry.runtime.now() / 1000) - 5;
    return { iss: issuer, aud: 'web', sub: 'u1', iat, exp: iat + 3600, ...more };
  };
  const sign = (more, key = genuine.privateKey) =>
    new SignJWT(claims(more)).setProtectedHeader({ alg: 'RS256', kid: 'k1' }).sign(key);
  const status = async (token, tenant = shop.id) =>
    (await belfry.as(`${tenant}:${await token}`)('GET', '/v1/inbox')).status;
  return { shop, issuer, claims, sign, status, stopIssuer };
}

test("a token from the tenant's issuer opens the inbox and the socket", async () => {
  const { shop, sign } = await setUp();
  const token = `${shop.id}:${await sign()}`;
  const socket = await belfry.socket(`?token=${encodeURIComponent(token)}`);
  await send(shop, 'hello');
  expect(titles((await belfry.as(token).ok('GET', '/v1/inbox')).items)).toEqual(['hello']);
  await expect.poll(() => socket.frames).toHaveLength(1);
});

test('an access token with a client_id and another user claim is accepted when so set', async () => {
  const { sign, status } = await setUp({ userClaim: 'username' });
  expect(await status(sign({ aud: undefined, client_id: 'web', sub: 'x', username: 'u1' }))).toBe(200);
  expect(await status(sign())).toBe(401);
});

test('a token that is wrong in any one way is refused', async () => {
  const [{ sign, status, claims }, neighbour] = await Promise.all([setUp(), setUp()]);
  const wrong = [
    sign({}, other.privateKey),
    sign({ aud: 'other', client_id: 'web' }),
    sign({ iss: neighbour.issuer }),
    sign({ exp: 1 }),
    sign({ exp: undefined }),
    sign({ sub: 'stranger' }),
    new UnsecuredJWT(claims()).encode(),
    new SignJWT(claims()).setProtectedHeader({ alg: 'HS256', kid: 'k1' }).sign(new Uint8Array(32)),
    'nonsense',
  ];
  for (const token of wrong) expect(await status(token)).toBe(401);
  expect(await status(sign(), neighbour.shop.id)).toBe(401);
  expect(await status(sign())).toBe(200);
});

test('deactivating the user, or no longer trusting the issuer, ends its tokens', async () => {
  const { shop, sign, status } = await setUp();
  const before = await sign();
  for (const active of [false, true]) await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u1', active }] });
  await belfry.advance(10);
  expect([await status(before), await status(sign())]).toEqual([401, 200]);
  await shop.api.ok('DELETE', '/v1/tenant/oidc');
  expect(await status(sign())).toBe(401);
});

test('an issuer that cannot be reached is a fault of the service, not of the token', async () => {
  const { sign, status, stopIssuer } = await setUp();
  stopIssuer();
  expect(await status(sign())).toBe(500);
});

test('an issuer must be a named https host that describes itself, and no other is called', async () => {
  const { shop } = await setUp();
  const calls = belfry.record({ service: 'provider' });
  const save = (issuer) => shop.api('PUT', '/v1/tenant/oidc', { issuer, audience: 'web' });
  for (const issuer of [
    'http://login.example.com',
    'https://127.0.0.1',
    'https://localhost',
    'https://login.example.com:8443',
    'https://a@login.example.com',
  ]) {
    expect((await save(issuer)).status).toBe(400);
  }
  expect(calls).toEqual([]);
  expect((await save('https://silent.example.com')).body.code).toBe('bad_issuer');
});
