import * as z from 'zod';
import { OUTSIDE_CHANNELS } from '../lambdas/contract/vocabulary.ts';
import type { Usage } from './meter.ts';
import type { StandIns } from './stand-ins/controls.ts';
import { json, type Reply, splitUrl, type WireRequest } from './wire.ts';

interface Controlled {
  standIns: StandIns;
  usage(): Usage;
  now(): number;
  advance(seconds: number): Promise<void>;
}

const TEN_YEARS = 10 * 365 * 86_400;
const Advance = z.strictObject({ advanceSeconds: z.number().min(0).max(TEN_YEARS) });
const Channel = z.enum(OUTSIDE_CHANNELS);
const Mode = z.strictObject({ mode: z.enum(['ok', 'down']), latencyMs: z.int().min(0).max(600_000).optional() });

const problem = (status: number, code: string, detail: string) =>
  json({ status, code, detail }, status, 'application/problem+json');

/** The routes under /_local, which exist only on a developer's machine. */
export async function control(runtime: Controlled, { method, url, body }: WireRequest): Promise<Reply> {
  const route = `${method} ${splitUrl(url).path}`;
  try {
    if (route === 'GET /_local/sent') return json({ items: runtime.standIns.sent });
    if (route === 'GET /_local/usage') return json(runtime.usage());
    if (route === 'POST /_local/clock') {
      await runtime.advance(Advance.parse(JSON.parse(String(body))).advanceSeconds);
      return json({ now: new Date(runtime.now()) });
    }
    const named = /^PUT \/_local\/channels\/([^/]+)$/.exec(route)?.[1];
    if (!named) return problem(404, 'not_found', `There is no route ${route}`);
    const channel = Channel.parse(named);
    const mode = Mode.parse(JSON.parse(String(body)));
    runtime.standIns.setMode(channel, mode);
    return json({ channel, ...mode });
  } catch (error) {
    if (error instanceof z.ZodError) return problem(400, 'invalid_request', z.prettifyError(error));
    if (error instanceof SyntaxError) return problem(400, 'invalid_request', `The body is not JSON: ${error.message}`);
    throw error;
  }
}
