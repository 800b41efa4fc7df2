import { hash, randomBytes } from 'node:crypto';

export const FINGERPRINT_LENGTH = 20;

/** 120 bits that name the parts, safe in a key and in a path. */
export const fingerprint = (...parts: unknown[]): string =>
  hash('sha256', JSON.stringify(parts), 'base64url').slice(0, FINGERPRINT_LENGTH);

export const randomId = (bytes = 15): string => randomBytes(bytes).toString('base64url');

/** The id of something that a call creates: the same again when the call repeats its `Idempotency-Key`. */
export const creationId = (tenant: string, what: string, idempotencyKey: string | undefined): string =>
  idempotencyKey === undefined ? randomId() : fingerprint(tenant, what, idempotencyKey);

/** Spreads fingerprints and random ids evenly over `count` shards. */
export const shardOf = (id: string, count: number): number =>
  Buffer.from(id.slice(0, 4), 'base64url').readUInt16BE() % count;

export const shards = (count: number): number[] => Array.from({ length: count }, (_, shard) => shard);
