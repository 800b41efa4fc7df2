import { join } from 'node:path';
import { serveFiles } from '../http/web.ts';
import { lambda } from './lambda.ts';

// Presigned links lead wherever the SDK is pointed, and its standard variable overrides the bucket's own address.
const bucket = process.env.AWS_ENDPOINT_URL_S3 ?? process.env.BUCKET_ORIGIN;

export const handler = lambda(serveFiles(join(import.meta.dirname, 'public'), bucket ? [bucket] : []));
