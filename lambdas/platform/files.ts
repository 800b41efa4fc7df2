import type { FilePath } from '../contract/files.ts';
import { CLIENT_OPTIONS, isNamed, lazy } from './aws.ts';

export interface Files {
  write(path: FilePath, body: string | Uint8Array, contentType?: string): Promise<void>;
  /** The whole file, or the bytes from `start` up to `end`. With `etag`, it throws `PreconditionFailed` if the file has changed. */
  read(path: FilePath, part?: { start: number; end: number; etag?: string }): Promise<Buffer>;
  /** Gives undefined if there is no such file. */
  describe(path: FilePath): Promise<{ bytes: number; etag?: string } | undefined>;
  delete(path: FilePath): Promise<void>;
  /** Whoever holds such a link can use it with no other credential, for `seconds`. */
  uploadUrl(path: FilePath, seconds: number): Promise<string>;
  downloadUrl(path: FilePath, seconds: number, fileName: string): Promise<string>;
}

const s3 = lazy(async () => {
  const sdk = await import('./sdk/s3.ts');
  const requestHandler = { ...CLIENT_OPTIONS.requestHandler, requestTimeout: 20_000 };
  // By default a presigned upload would carry the checksum of an empty body.
  return { sdk, client: new sdk.S3Client({ requestHandler, requestChecksumCalculation: 'WHEN_REQUIRED' }) };
});

export const openFiles = (Bucket: string): Files => ({
  async write(Key, Body, ContentType) {
    const { sdk, client } = await s3();
    await client.send(new sdk.PutObjectCommand({ Bucket, Key, Body, ContentType }));
  },
  async read(Key, part) {
    const { sdk, client } = await s3();
    const Range = part && `bytes=${part.start}-${part.end - 1}`;
    const { Body } = await client.send(new sdk.GetObjectCommand({ Bucket, Key, Range, IfMatch: part?.etag }));
    return Buffer.from((await Body?.transformToByteArray()) ?? []);
  },
  async describe(Key) {
    const { sdk, client } = await s3();
    return client.send(new sdk.HeadObjectCommand({ Bucket, Key })).then(
      ({ ContentLength = 0, ETag }) => ({ bytes: ContentLength, etag: ETag }),
      (error) => (isNamed(error, 'NotFound') ? undefined : Promise.reject(error)),
    );
  },
  async delete(Key) {
    const { sdk, client } = await s3();
    await client.send(new sdk.DeleteObjectCommand({ Bucket, Key }));
  },
  async uploadUrl(Key, expiresIn) {
    const { sdk, client } = await s3();
    return sdk.getSignedUrl(client, new sdk.PutObjectCommand({ Bucket, Key }), { expiresIn });
  },
  async downloadUrl(Key, expiresIn, fileName) {
    const { sdk, client } = await s3();
    const ResponseContentDisposition = `attachment; filename="${fileName.replace(/[^\w.-]/g, '_')}"`;
    return sdk.getSignedUrl(client, new sdk.GetObjectCommand({ Bucket, Key, ResponseContentDisposition }), {
      expiresIn,
    });
  },
});
