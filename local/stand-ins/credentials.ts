import { createHash } from 'node:crypto';

/** Demo ids derive from the tenant and secrets from the id, so every start agrees on them with nothing stored. */
export function derive(purpose: string, from: string, hexDigits = 32): string {
  return createHash('shake256', { outputLength: hexDigits / 2 })
    .update(`${purpose}:${from}`)
    .digest('hex');
}

export function demoSender(tenant: string): string {
  return `no-reply@${tenant}.example.com`;
}

export function basicCredentials(headers: Headers): string[] {
  const encoded = headers.get('authorization')?.match(/^Basic (.+)$/)?.[1] ?? '';
  return Buffer.from(encoded, 'base64').toString().split(':');
}

export function bearerToken(headers: Headers): string {
  return headers.get('authorization')?.match(/^Bearer (.+)$/)?.[1] ?? '';
}

/** Whether the caller may send is for the runtime's IAM check to say; a stand-in only wants the call signed. */
export function signedForAws(headers: Headers, service: string): boolean {
  return new RegExp(`^AWS4-HMAC-SHA256 Credential=[^,]+/${service}/aws4_request,`).test(
    headers.get('authorization') ?? '',
  );
}

/** Access tokens that name their account, and stay the same until all are revoked. */
export function accessTokens(provider: string) {
  let generation = 0;
  const issue = (account: string) => `${derive(`${provider} token ${generation}`, account)}_${account}`;
  return {
    issue,
    accountOf(token: string): string | undefined {
      const account = token.slice(token.indexOf('_') + 1);
      return token === issue(account) ? account : undefined;
    },
    revoke: () => void generation++,
  };
}
