import { createPrivateKey } from 'node:crypto';
import * as z from 'zod';
import { isKey, pasted } from '../providers/credentials.ts';
import { secondsToLive } from '../providers/fit.ts';
import { accessToken, tokenSender } from '../providers/grants.ts';
import { type Answer, callProvider, jsonRequest, waitSeconds } from '../providers/network.ts';
import { type ErrorCodes, refusal } from '../providers/outcomes.ts';
import type { Account, Outcome, Provider } from '../providers/provider.ts';
import type { Push } from './payload.ts';
import { fitPush, PUSH_TOO_LARGE } from './payload.ts';

const TOKEN_URL = 'https://oauth2.googleapis.com/token';

/** FCM and APNs both allow 4,096 bytes, and FCM adds fields of its own on the way to APNs. */
const MAX_BYTES = 3700;
const RESERVED_KEY = /^(from$|message_type$|google|gcm)/;

const settings = z.strictObject({
  projectId: pasted(/^[a-z][a-z0-9-]{4,28}[a-z0-9]$/, "the service account file's project_id"),
  clientEmail: pasted(/^[\w.-]{1,64}@[\w.-]{1,128}$/, "the service account file's client_email"),
});
const secrets = z.strictObject({
  privateKey: z
    .string()
    .max(4096)
    // Copied out of the JSON file by hand, its line breaks are still escaped.
    .overwrite((pem) => pem.replaceAll('\\n', '\n').trim())
    .refine((pem) => isKey('rsa', () => createPrivateKey(pem)), "must be the service account file's private_key")
    .refine((pem) => pem.length > 1500, 'must be a key of 2,048 bits or more'),
});
type FcmAccount = Account<z.infer<typeof settings>, z.infer<typeof secrets>>;

const CODES: ErrorCodes = {
  // Another project's token, or a bad APNs key: the account still reaches its other devices.
  cannotCarry: ['SENDER_ID_MISMATCH', 'THIRD_PARTY_AUTH_ERROR'],
  badMessage: ['INVALID_ARGUMENT'],
  deadAddress: ['UNREGISTERED'],
};

async function askForToken({ settings, secrets }: FcmAccount) {
  const { SignJWT } = await import('jose/jwt/sign');
  const assertion = await new SignJWT({ scope: 'https://www.googleapis.com/auth/firebase.messaging' })
    .setProtectedHeader({ alg: 'RS256' })
    .setIssuer(settings.clientEmail)
    .setAudience(TOKEN_URL)
    .setIssuedAt()
    .setExpirationTime('1h')
    .sign(createPrivateKey(secrets.privateKey));
  const body = new URLSearchParams({ grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer', assertion });
  const answer = await callProvider(TOKEN_URL, { body });
  return 'kind' in answer ? answer : (accessToken(answer.json) ?? refusal({}, answer.json?.error, answer.status));
}

const withToken = tokenSender(askForToken, ['UNAUTHENTICATED', 'http_401']);

const fcmError = z.object({
  status: z.string().optional(),
  message: z.string().default(''),
  details: z
    .array(
      z.object({
        errorCode: z.string().optional(),
        fieldViolations: z.array(z.object({ field: z.string().optional() })).default([]),
      }),
    )
    .default([]),
});

function failure({ json, status, headers }: Answer): Outcome {
  const error = fcmError.safeParse(json?.error).data;
  const code = error?.details.find(({ errorCode }) => errorCode)?.errorCode ?? error?.status;
  const blamesToken =
    error?.details.some(({ fieldViolations }) => fieldViolations.some(({ field }) => field === 'message.token')) ||
    error?.message.includes('not a valid FCM registration token');
  if (code === 'INVALID_ARGUMENT' && blamesToken) return { kind: 'dead_address', code };
  return waitSeconds(refusal(CODES, code, status), headers.get('retry-after') ?? (status === 429 ? 60 : 0));
}

const payload = ({ title, body, data }: Push) => ({ notification: { title, body }, data });

export const fcm: Provider<'app_push', FcmAccount['settings'], FcmAccount['secrets']> = {
  name: 'fcm',
  channel: 'app_push',
  settings,
  secrets,
  perMinute: 600_000,

  async send(account, outgoing) {
    const { to, priority, expiresAt } = outgoing;
    const push = fitPush(outgoing, MAX_BYTES, payload);
    if (!push) return PUSH_TOO_LARGE;
    if (Object.keys(push.data).some((key) => RESERVED_KEY.test(key))) {
      return { kind: 'bad_message', code: 'reserved_data_key' };
    }
    const ttl = secondsToLive(expiresAt, 28 * 86_400);
    // At the lower priority a sleeping phone may hold a message for hours, so only `low` gets it.
    const [android, apns] = priority === 'low' ? ['NORMAL', '5'] : ['HIGH', '10'];
    const expiration = ttl && String(Math.floor(Date.now() / 1000) + ttl);
    const message = {
      token: to,
      ...payload(push),
      android: { priority: android, ttl: ttl && `${ttl}s` },
      apns: { headers: { 'apns-priority': apns, 'apns-expiration': expiration } },
    };
    const url = `https://fcm.googleapis.com/v1/projects/${account.settings.projectId}/messages:send`;
    return withToken(account, async (token) => {
      const answer = await callProvider(url, jsonRequest({ message }, { authorization: `Bearer ${token}` }));
      if ('kind' in answer) return answer;
      return answer.ok && answer.json?.name ? { kind: 'sent', messageId: answer.json.name } : failure(answer);
    });
  },
};
