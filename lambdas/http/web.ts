import { createHash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';

const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

/** Every page view of a tenant's site loads the element, so browsers may reuse it without asking. */
const ELEMENT_HEADERS = {
  'cache-control': 'public, max-age=3600, stale-while-revalidate=86400',
  'cross-origin-resource-policy': 'cross-origin',
};

/** The console is checked on each load, so that its files always match each other and the API. */
const consoleHeaders = (connectsTo: string[]) => ({
  'cache-control': 'no-cache',
  'referrer-policy': 'no-referrer',
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    `connect-src ${["'self'", ...connectsTo].join(' ')}`,
    "frame-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
});

/** The blank page that the console writes an email into. An email needs its inline styles and images, and no more. */
const EMAIL_FRAME_HEADERS = {
  ...consoleHeaders([]),
  'content-security-policy': [
    'sandbox allow-same-origin',
    "default-src 'none'",
    "style-src 'unsafe-inline'",
    'img-src https: data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'self'",
  ].join('; '),
};

/** Answers with the files in a folder. `connectsTo` lists the other origins that the console may call. */
export function serveFiles(folder: string, connectsTo: string[]) {
  const files = new Map(
    globSync('**/*.*', { cwd: folder }).map((name) => {
      const plain = readFileSync(join(folder, name));
      const headers = {
        'content-type': `${TYPES[extname(name)]}; charset=utf-8`,
        'x-content-type-options': 'nosniff',
        // Weak, because it stands for both encodings.
        etag: `W/"${createHash('sha256').update(plain).digest('base64url').slice(0, 22)}"`,
        vary: 'accept-encoding',
        ...(name.startsWith('console') ? consoleHeaders(connectsTo) : ELEMENT_HEADERS),
        ...(name.endsWith('email-frame.html') && EMAIL_FRAME_HEADERS),
      };
      return [`/${name.replaceAll('\\', '/')}`, { plain, gzipped: gzipSync(plain, { level: 9 }), headers }];
    }),
  );

  return async ({ rawPath, headers }: APIGatewayProxyEventV2): Promise<APIGatewayProxyStructuredResultV2> => {
    const file = files.get(rawPath.replace(/^\/console\/?$/, '/console/index.html'));
    if (!file) {
      const body = JSON.stringify({ status: 404, code: 'not_found', detail: 'There is no such file' });
      return { statusCode: 404, headers: { 'content-type': 'application/problem+json' }, body };
    }
    if (headers['if-none-match']?.includes(file.headers.etag)) return { statusCode: 304, headers: file.headers };
    const gzip = headers['accept-encoding']?.includes('gzip');
    return {
      statusCode: 200,
      headers: { ...file.headers, ...(gzip && { 'content-encoding': 'gzip' }) },
      body: (gzip ? file.gzipped : file.plain).toString('base64'),
      isBase64Encoded: true,
    };
  };
}
