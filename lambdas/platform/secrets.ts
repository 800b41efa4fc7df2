import { createCipheriv, createDecipheriv, createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { CLIENT_OPTIONS, lazy } from './aws.ts';
import { cache } from './cache.ts';
import { MINUTE } from './time.ts';

export type Secret = () => Promise<string>;

const values = cache<string>({ max: 8, ttl: 5 * MINUTE });
const manager = lazy(async () => {
  const { SecretsManagerClient, GetSecretValueCommand } = await import('./sdk/secrets-manager.ts');
  return { client: new SecretsManagerClient(CLIENT_OPTIONS), GetSecretValueCommand };
});

export const openSecret =
  (SecretId: string): Secret =>
  () =>
    values(SecretId, async () => {
      const { client, GetSecretValueCommand } = await manager();
      const { SecretString } = await client.send(new GetSecretValueCommand({ SecretId }));
      if (!SecretString) throw new Error('The secret is empty');
      return SecretString;
    });

/** 32 bytes that only the holder of `secret` can work out. The first part names what they are for. */
export const derive = async (secret: Secret, ...parts: unknown[]): Promise<Buffer> =>
  createHmac('sha256', await secret())
    .update(JSON.stringify(parts))
    .digest();

export const sameSecret = (a: string, b: string): boolean =>
  timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));

/** Encrypts `value` so that it opens only under the same `context`. */
export async function encrypt(secret: Secret, context: string[], value: unknown): Promise<string> {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', await derive(secret, 'encrypt', ...context), nonce);
  const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64url');
}

/** Gives undefined for text that was not made by `encrypt` with this secret and context. */
export async function decrypt<T>(secret: Secret, context: string[], text: string): Promise<T | undefined> {
  const key = await derive(secret, 'encrypt', ...context);
  const bytes = Buffer.from(text, 'base64url');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12), { authTagLength: 16 });
    decipher.setAuthTag(bytes.subarray(12, 28));
    return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString());
  } catch {
    return undefined;
  }
}
