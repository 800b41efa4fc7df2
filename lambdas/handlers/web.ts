import { join } from 'node:path';
import { serveFiles } from '../http/web.ts';
import { lambda } from './lambda.ts';

export const handler = lambda(serveFiles(join(import.meta.dirname, 'public'), []));
