import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import type { Cloud } from '../cloud.ts';
import { forward, readBody, splitUrl, type WireRequest } from '../wire.ts';
import { fauxqs } from './fauxqs.ts';
import { AwsError, notImplemented, type Service } from './service.ts';

interface BucketProps {
  CorsConfiguration?: { CorsRules: { AllowedMethods: string[]; AllowedOrigins: string[] }[] };
}

const OBJECT_ACTIONS: Record<string, string> = {
  GET: 'GetObject',
  HEAD: 'GetObject',
  PUT: 'PutObject',
  POST: 'PutObject',
  DELETE: 'DeleteObject',
};

async function startEngine(buckets: string[], dataDir?: string) {
  const s3Store = new (fauxqs('s3/s3Store').S3Store)();
  if (dataDir) {
    const files = new (fauxqs('s3/fileS3Persistence').FileS3Persistence)(join(dataDir, 's3'));
    files.loadS3(s3Store);
    s3Store.persistence = files;
  }
  for (const name of buckets) s3Store.createBucket(name);
  const app = fauxqs('app').buildApp({ logger: false, stores: { s3Store } });
  // fauxqs takes 11 MB a request, which a list of recipients can exceed.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_: unknown, payload: IncomingMessage) => readBody(payload));
  return {
    url: String(await app.listen({ port: 0, host: '127.0.0.1' })),
    etagOf(path: string): string | undefined {
      const [bucket, ...key] = path.split('/');
      try {
        return s3Store.getObject(bucket, key.join('/')).etag;
      } catch {
        return undefined;
      }
    },
    clear: () => void buckets.map((name) => s3Store.emptyBucket(name)),
    close: () => app.close(),
  };
}

/** S3 on fauxqs, which starts on first use. This adds IAM, CORS rules, the expiry of presigned URLs and a copy's condition. */
export function createS3({ stack, clock, meter }: Cloud, dataDir?: string) {
  const buckets = new Map(stack.all<BucketProps>('AWS::S3::Bucket').map(({ name, props }) => [name, props]));
  let engine: ReturnType<typeof startEngine> | undefined;

  function allowsOrigin(bucket: string, { method, headers }: WireRequest): boolean {
    const wanted = headers['access-control-request-method'] ?? method;
    return (buckets.get(bucket)?.CorsConfiguration?.CorsRules ?? []).some(
      ({ AllowedMethods, AllowedOrigins }) =>
        AllowedMethods.includes(wanted) && AllowedOrigins.some((each) => each === '*' || each === headers.origin),
    );
  }

  function hasExpired(query: URLSearchParams): boolean {
    const signed = query.get('X-Amz-Date')?.replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:');
    return !!signed && Date.parse(signed) + Number(query.get('X-Amz-Expires')) * 1000 < clock.now();
  }

  const service: Service = (request) => {
    const { method, url } = request;
    const parts = splitUrl(url);
    const query = new URLSearchParams(parts.query);
    const [, bucket = '', ...segments] = parts.path.split('/');
    const key = decodeURIComponent(segments.join('/'));
    const action = method === 'OPTIONS' ? 'Preflight' : key ? OBJECT_ACTIONS[method] : method === 'GET' && 'ListBucket';
    if (!action) throw notImplemented(`S3's ${method} on a bucket`);
    const need = {
      action: `s3:${method === 'DELETE' && query.has('uploadId') ? 'AbortMultipartUpload' : action}`,
      resource: `arn:aws:s3:::${bucket}${key && `/${key}`}`,
      context: { 's3:prefix': query.get('prefix') ?? '' },
    };
    const source = request.headers['x-amz-copy-source'];
    const needs = source
      ? [need, { action: 's3:GetObject', resource: `arn:aws:s3:::${decodeURI(String(source))}` }]
      : [need];
    async function run() {
      if (action !== 'Preflight' && hasExpired(query)) throw new AwsError('AccessDenied', 'Request has expired', 403);
      const { origin, ...withoutOrigin } = request.headers;
      const allowed = allowsOrigin(bucket, request);
      if (action === 'Preflight' && !allowed) throw new AwsError('AccessForbidden', 'CORS does not allow this', 403);
      if (action === 'GetObject') meter.s3.reads++;
      if (action === 'PutObject' || action === 'ListBucket') meter.s3.writes++;
      engine ??= startEngine([...buckets.keys()], dataDir);
      const etag = request.headers['x-amz-copy-source-if-match'];
      if (etag && (await engine).etagOf(decodeURI(String(source))) !== etag)
        throw new AwsError('PreconditionFailed', 'The source of the copy has changed', 412);
      return forward((await engine).url + url, allowed ? request : { ...request, headers: withoutOrigin });
    }
    return { action, input: { bucket, key }, needs: action === 'Preflight' ? [] : needs, run };
  };
  return { service, clear: async () => (await engine)?.clear(), close: async () => (await engine)?.close() };
}
