#!/usr/bin/env node
// Kept to old syntax, so that an old Node gets as far as the message.
// biome-ignore lint/style/useNodejsImportProtocol: an old Node does not know the prefix
import { existsSync } from 'fs';

const source = new URL('belfry.ts', import.meta.url);
// A checkout runs its TypeScript directly. The package has it built.
const inCheckout = existsSync(source);
const needed = inCheckout ? [24, 0] : [20, 19];
const running = process.versions.node.split('.').map(Number);

if ((running[0] - needed[0] || running[1] - needed[1]) < 0) {
  const advice = inCheckout
    ? 'In a checkout, `npx belfry` uses the one that npm ci installed.'
    : 'https://nodejs.org has it.';
  console.error(`belfry needs Node ${needed.join('.')} or newer, and this is ${process.versions.node}. ${advice}`);
  process.exit(2);
}
import(inCheckout ? source : new URL('../dist/cli.js', import.meta.url));
