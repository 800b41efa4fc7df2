import * as z from 'zod';
import { timestamp, userId } from './fields.ts';

export const TokenRequest = z.strictObject({
  user: userId,
  ttlSeconds: z.int().min(10).max(86_400).default(3600),
});
export const Token = z.object({ token: z.string(), expiresAt: timestamp });
