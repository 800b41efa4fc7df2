import { checkPrimeSync, createPrivateKey, type KeyObject } from 'node:crypto';
import { derive } from './credentials.ts';

const EXPONENT = 65537n;

function primeFrom(seed: string): bigint {
  // The two top bits make the product of two such primes a full 2,048 bits.
  let candidate = BigInt(`0x${derive('prime', seed, 256)}`) | (3n << 1022n) | 1n;
  while (candidate % EXPONENT === 1n || !checkPrimeSync(candidate)) candidate += 2n;
  return candidate;
}

function inverse(value: bigint, modulus: bigint): bigint {
  let [a, b, x, y] = [value, modulus, 1n, 0n];
  while (b) [a, b, x, y] = [b, a % b, y, x - (a / b) * y];
  return (x + modulus) % modulus;
}

const keys = new Map<string, KeyObject>();
let sharedPrime: bigint | undefined;

/**
 * A demo RSA key that is the same on every start, which node:crypto cannot generate. It protects nothing, so all keys
 * share one prime, which halves the search.
 */
export function rsaKeyFor(seed: string): KeyObject {
  const known = keys.get(seed);
  if (known) return known;
  sharedPrime ??= primeFrom('');
  const [p, q] = [sharedPrime, primeFrom(seed)];
  const d = inverse(EXPONENT, (p - 1n) * (q - 1n));
  const parts = { n: p * q, e: EXPONENT, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: inverse(q, p) };
  const encoded = Object.entries(parts).map(([name, value]) => {
    const hex = value.toString(16);
    return [name, Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url')];
  });
  const key = createPrivateKey({ format: 'jwk', key: { kty: 'RSA', ...Object.fromEntries(encoded) } });
  keys.set(seed, key);
  return key;
}
