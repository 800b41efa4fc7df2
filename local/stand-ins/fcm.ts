import { randomUUID, verify } from 'node:crypto';
import { decodeJwt } from 'jose';
import { accessTokens, bearerToken, derive } from './credentials.ts';
import { rsaKeyFor } from './rsa-key.ts';
import { jsonBytes, type StandIn } from './stand-in.ts';

const TOKEN_HOST = 'oauth2.googleapis.com';

function error(code: number, status: string, errorCode?: string) {
  const details = errorCode ? [{ '@type': 'type.googleapis.com/google.firebase.fcm.v1.FcmError', errorCode }] : [];
  return Response.json({ error: { code, status, message: 'The request failed.', details } }, { status: code });
}

/** Gives the project of the service account that signed a good assertion. */
function projectOf(form: URLSearchParams): string | undefined {
  const assertion = form.get('assertion') ?? '';
  const { iss, aud, scope } = decodeJwt(assertion);
  const project = iss?.match(/^belfry@(.+)\.iam\.gserviceaccount\.com$/)?.[1];
  const [header, claims, signature = ''] = assertion.split('.');
  const good =
    project &&
    form.get('grant_type') === 'urn:ietf:params:oauth:grant-type:jwt-bearer' &&
    aud === `https://${TOKEN_HOST}/token` &&
    scope === 'https://www.googleapis.com/auth/firebase.messaging' &&
    verify('sha256', Buffer.from(`${header}.${claims}`), rsaKeyFor(project), Buffer.from(signature, 'base64url'));
  return good ? project : undefined;
}

export function fcm(): StandIn {
  const tokens = accessTokens('fcm');
  return {
    name: 'fcm',
    channel: 'app_push',
    hosts: ['fcm.googleapis.com', TOKEN_HOST],
    revokeTokens: tokens.revoke,

    demoAccount(tenant) {
      const projectId = `demo-${derive('fcm', tenant, 16)}`;
      const privateKey = rsaKeyFor(projectId).export({ format: 'pem', type: 'pkcs8' }).toString();
      return {
        settings: { projectId, clientEmail: `belfry@${projectId}.iam.gserviceaccount.com` },
        secrets: { privateKey },
      };
    },

    serve({ url, headers, body }) {
      if (url.host === TOKEN_HOST) {
        const project = projectOf(new URLSearchParams(body));
        if (!project) return Response.json({ error: 'invalid_grant' }, { status: 400 });
        return Response.json({ access_token: tokens.issue(project), expires_in: 3599, token_type: 'Bearer' });
      }
      const account = tokens.accountOf(bearerToken(headers));
      if (!account) return error(401, 'UNAUTHENTICATED');
      if (url.pathname !== `/v1/projects/${account}/messages:send`) return error(403, 'PERMISSION_DENIED');
      const { token, notification, data = {} } = JSON.parse(body).message;
      const allStrings = Object.values(data).every((value) => typeof value === 'string');
      if (!token || !allStrings || jsonBytes({ notification, data }) > 4096) {
        return error(400, 'INVALID_ARGUMENT', 'INVALID_ARGUMENT');
      }
      const name = `projects/${account}/messages/${randomUUID()}`;
      return {
        item: { to: token, account, subject: notification.title, text: notification.body, data, messageId: name },
        answer: Response.json({ name }),
      };
    },

    refusals: {
      unavailable: () => error(503, 'UNAVAILABLE', 'UNAVAILABLE'),
      retry: () => error(429, 'RESOURCE_EXHAUSTED', 'QUOTA_EXCEEDED'),
      provider_fault: () => error(403, 'PERMISSION_DENIED'),
      bad_message: () => error(400, 'INVALID_ARGUMENT', 'INVALID_ARGUMENT'),
      dead_address: () => error(404, 'NOT_FOUND', 'UNREGISTERED'),
    },
  };
}
