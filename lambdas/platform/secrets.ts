import { createCipheriv, createDecipheriv, createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { CLIENT_OPTIONS, lazy } from './aws.ts';
import { cache } from './cache.ts';
import { MINUTE } from './time.ts';

/** The keys that a secret holds. All are accepted, and the first is the one to sign and encrypt with. */
export type Secret = () => Promise<[string, ...string[]]>;

const CACHED = 5 * MINUTE;
const MIN_LENGTH = 32;

const versions = cache<{ keys: string[]; storedAt: number }>({ max: 8, ttl: CACHED });
const manager = lazy(async () => {
  const { SecretsManagerClient, GetSecretValueCommand } = await import('./sdk/secrets-manager.ts');
  return { client: new SecretsManagerClient(CLIENT_OPTIONS), GetSecretValueCommand };
});

async function readSecret(SecretId: string) {
  const { client, GetSecretValueCommand } = await manager();
  const { SecretString = '', CreatedDate } = await client.send(new GetSecretValueCommand({ SecretId }));
  const keys = SecretString.split(/\s+/).filter(({ length }) => length >= MIN_LENGTH);
  return { keys, storedAt: CreatedDate?.getTime() ?? 0 };
}

/**
 * A secret lists its keys newest first, separated by spaces. A new key takes over only once every instance's
 * cached copy has it, so nothing is signed with a key that another instance would refuse.
 */
export const openSecret =
  (id: string): Secret =>
  async () => {
    const { keys, storedAt } = await versions(id, () => readSecret(id));
    const [newest, ...older] = keys;
    if (!newest) throw Object.assign(new Error(`A key needs ${MIN_LENGTH} characters`), { name: 'SecretTooShort' });
    const [previous, ...oldest] = older;
    const spreading = previous && Date.now() < storedAt + CACHED + MINUTE;
    return spreading ? [previous, newest, ...oldest] : [newest, ...older];
  };

const hmac = (key: string, parts: unknown[]) => createHmac('sha256', key).update(JSON.stringify(parts)).digest();

/** 32 bytes that only the holder of `secret` can work out. The first part names what they are for. */
export const derive = async (secret: Secret, ...parts: unknown[]): Promise<Buffer> => hmac((await secret())[0], parts);

/** What `derive` gives under each key that is still accepted. */
export const deriveAll = async (secret: Secret, ...parts: unknown[]): Promise<Buffer[]> =>
  (await secret()).map((key) => hmac(key, parts));

export const sameSecret = (a: string, b: string): boolean =>
  timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));

/** Encrypts `value` so that it opens only under the same `context`. */
export async function encrypt(secret: Secret, context: string[], value: unknown): Promise<string> {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', await derive(secret, 'encrypt', ...context), nonce);
  const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64url');
}

/** The keys that open what `encrypt` has made under this context. They open nothing else. */
export const keysFor = (secret: Secret, context: string[]): Promise<Buffer[]> =>
  deriveAll(secret, 'encrypt', ...context);

/** Gives undefined for text that was not made by `encrypt` with this context and one of the secret's keys. */
export const decrypt = async <T>(secret: Secret, context: string[], text: string): Promise<T | undefined> =>
  decryptWith<T>(await keysFor(secret, context), text);

export function decryptWith<T>(keys: Buffer[], text: string): T | undefined {
  const bytes = Buffer.from(text, 'base64url');
  for (const key of keys) {
    try {
      const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12), { authTagLength: 16 });
      decipher.setAuthTag(bytes.subarray(12, 28));
      return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString());
    } catch {
      // Not this key.
    }
  }
  return undefined;
}
