import type { FilePath } from '../contract/files.ts';
import { CLIENT_OPTIONS, isNamed, lazy } from './aws.ts';
import { Unfinished, untilFinished } from './retry.ts';

export interface Files {
  write(path: FilePath, body: string | Uint8Array, contentType?: string): Promise<void>;
  /**
   * The whole file, or the bytes from `start` up to `end`. With `etag`, it throws `PreconditionFailed` if the file has
   * changed.
   */
  read(path: FilePath, part?: { start: number; end: number; etag?: string }): Promise<Buffer>;
  /** Gives undefined if there is no such file. */
  describe(path: FilePath): Promise<{ bytes: number; etag?: string } | undefined>;
  /** Gives false if there is no such file, or with `etag`, if it has changed. */
  copy(from: FilePath, to: FilePath, etag?: string): Promise<boolean>;
  delete(path: FilePath): Promise<void>;
  /** The paths under `prefix` that come `after` one. `next` is where the following page begins. */
  list(prefix: FilePath, limit: number, after?: string): Promise<{ paths: FilePath[]; next?: string }>;
  /** Edits a text file, and starts again if another writer came between. Gives whether `edit` gave a new text. */
  rewrite(path: FilePath, edit: (text: string) => string | undefined): Promise<boolean>;
  /** A file written in parts, numbered from 1. Each gives its etag, and all but the last must be 5 MiB or more. */
  beginUpload(path: FilePath, contentType: string): Promise<string>;
  uploadPart(path: FilePath, upload: string, number: number, body: Uint8Array): Promise<string | undefined>;
  finishUpload(path: FilePath, upload: string, parts: { etag?: string }[]): Promise<void>;
  /** Whoever holds such a link can use it with no other credential, for `seconds`. S3 holds an upload to `bytes`. */
  uploadUrl(path: FilePath, seconds: number, bytes?: number): Promise<string>;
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
    const bytes = (await Body?.transformToByteArray()) ?? new Uint8Array();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  },
  async describe(Key) {
    const { sdk, client } = await s3();
    return client.send(new sdk.HeadObjectCommand({ Bucket, Key })).then(
      ({ ContentLength = 0, ETag }) => ({ bytes: ContentLength, etag: ETag }),
      (error) => (isNamed(error, 'NotFound') ? undefined : Promise.reject(error)),
    );
  },
  async copy(from, Key, CopySourceIfMatch) {
    const { sdk, client } = await s3();
    const CopySource = encodeURI(`${Bucket}/${from}`);
    return client.send(new sdk.CopyObjectCommand({ Bucket, Key, CopySource, CopySourceIfMatch })).then(
      () => true,
      (error) => (isNamed(error, 'NoSuchKey') || isNamed(error, 'PreconditionFailed') ? false : Promise.reject(error)),
    );
  },
  async delete(Key) {
    const { sdk, client } = await s3();
    await client.send(new sdk.DeleteObjectCommand({ Bucket, Key }));
  },
  async list(Prefix, MaxKeys, StartAfter) {
    const { sdk, client } = await s3();
    const page = await client.send(new sdk.ListObjectsV2Command({ Bucket, Prefix, MaxKeys, StartAfter }));
    const paths = (page.Contents ?? []).map(({ Key }) => Key as FilePath);
    return { paths, next: page.IsTruncated ? paths.at(-1) : undefined };
  },
  async rewrite(Key, edit) {
    const { sdk, client } = await s3();
    return untilFinished(async () => {
      try {
        const file = await client.send(new sdk.GetObjectCommand({ Bucket, Key }));
        const Body = edit((await file.Body?.transformToString()) ?? '');
        if (Body === undefined) return false;
        await client.send(new sdk.PutObjectCommand({ Bucket, Key, Body, IfMatch: file.ETag }));
        return true;
      } catch (error) {
        if (isNamed(error, 'NoSuchKey')) return false;
        const overtaken = isNamed(error, 'PreconditionFailed') || isNamed(error, 'ConditionalRequestConflict');
        throw overtaken ? new Unfinished('A file changed too often to be written') : error;
      }
    });
  },
  async beginUpload(Key, ContentType) {
    const { sdk, client } = await s3();
    return String((await client.send(new sdk.CreateMultipartUploadCommand({ Bucket, Key, ContentType }))).UploadId);
  },
  async uploadPart(Key, UploadId, PartNumber, Body) {
    const { sdk, client } = await s3();
    return (await client.send(new sdk.UploadPartCommand({ Bucket, Key, UploadId, PartNumber, Body }))).ETag;
  },
  async finishUpload(Key, UploadId, parts) {
    const { sdk, client } = await s3();
    const Parts = parts.map(({ etag }, index) => ({ ETag: etag, PartNumber: index + 1 }));
    await client.send(new sdk.CompleteMultipartUploadCommand({ Bucket, Key, UploadId, MultipartUpload: { Parts } }));
  },
  async uploadUrl(Key, expiresIn, ContentLength) {
    const { sdk, client } = await s3();
    return sdk.getSignedUrl(client, new sdk.PutObjectCommand({ Bucket, Key, ContentLength }), { expiresIn });
  },
  async downloadUrl(Key, expiresIn, fileName) {
    const { sdk, client } = await s3();
    const ResponseContentDisposition = `attachment; filename="${fileName.replace(/[^\w.-]/g, '_')}"`;
    return sdk.getSignedUrl(client, new sdk.GetObjectCommand({ Bucket, Key, ResponseContentDisposition }), {
      expiresIn,
    });
  },
});
