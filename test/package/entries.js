// Run and type-checked inside a project that has installed the package. See scripts/check-package.ts.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { createBusClient, createClient } from 'belfry/client';
import { createInbox } from 'belfry/inbox';
import { BelfryInbox } from 'belfry/react';
import { startBelfry } from 'belfry/testing';
import { createElement } from 'react';
import { renderToString } from 'react-dom/server';

test('an event reaches the inbox, and its email goes out once the provider is back', async (t) => {
  const belfry = await startBelfry();
  t.after(() => belfry.close());
  const templates = { in_app: { title: 'Order {{ n }}' }, email: { subject: 'Order {{ n }}', text: 'Paid' } };
  const shop = await belfry.createTenant({
    users: [{ id: 'u1', email: 'u1@example.com' }],
    scenes: { paid: { lane: 'transactional', channels: ['in_app', 'email'], templates } },
  });
  const bus = createBusClient({ bus: belfry.busName, tenant: shop.id, eventBridge: new EventBridgeClient(belfry.aws) });

  await belfry.setChannel('email', { mode: 'down' });
  await bus.send({ scene: 'paid', to: 'u1', bizId: 7, data: { n: 7 } });
  await belfry.idle();
  assert.equal((await shop.inbox('u1'))[0]?.title, 'Order 7');
  assert.deepEqual(await belfry.sent(), []);

  await belfry.setChannel('email', { mode: 'ok' });
  await belfry.advance(600);
  assert.deepEqual(
    (await belfry.sent()).map(({ subject }) => subject),
    ['Order 7'],
  );

  const client = createClient({ url: belfry.url, apiKey: shop.apiKey });
  // @ts-expect-error: the types know the fields
  await assert.rejects(client.send({ scene: 'paid', recipient: 'u1' }), { code: 'invalid_request' });
  await assert.rejects(belfry.createTenant({ id: 'not an id' }), /id: must be/);
  await belfry.close();
  await assert.rejects(belfry.idle(), /has stopped/);
});

test('the inbox can be imported while a server renders', () => {
  assert.equal(typeof createInbox, 'function');
});

test('a server renders the React component as its tag, and its module is marked for the client', () => {
  const html = renderToString(createElement(BelfryInbox, { apiUrl: 'https://belfry.example', token: 'secret' }));
  assert.equal(html, '<belfry-inbox api-url="https://belfry.example"></belfry-inbox>');
  assert.match(readFileSync(new URL(import.meta.resolve('belfry/react')), 'utf8'), /^"use client";/);
});

test('neither the inbox nor its types import Preact', () => {
  const dist = new URL('.', import.meta.resolve('belfry/inbox'));
  const files = new Set(['inbox.js', 'types/clients/inbox/index.d.ts'].map((path) => new URL(path, dist).href));
  const packages = [];
  for (const file of files) {
    const code = readFileSync(new URL(file), 'utf8');
    for (const [, path = ''] of code.matchAll(/(?<!["'.])\b(?:from|import)[ (]?["']([\w@./-]+)["']/g)) {
      if (path.startsWith('.')) files.add(new URL(path.replace(/\.tsx?$/, '.d.ts'), file).href);
      else packages.push(path);
    }
  }
  assert.deepEqual([...new Set(packages)], ['zod']);
});

test('the client loads nothing but Node until the bus is used', () => {
  const code = readFileSync(new URL(import.meta.resolve('belfry/client')), 'utf8');
  assert.deepEqual(code.match(/(?<=from |import\()"(?!node:)[^"]+"/g), ['"@aws-sdk/client-eventbridge"']);
});

test('CommonJS can require each entry', () => {
  const require = createRequire(import.meta.url);
  const names = { belfry: 'Belfry', 'belfry/client': 'createClient', 'belfry/testing': 'startBelfry' };
  for (const [entry, name] of Object.entries(names)) assert.equal(typeof require(entry)[name], 'function');
});
