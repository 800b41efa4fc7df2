import { BelfryError } from '../sdk/error.ts';

export const EXIT = { failed: 1, usage: 2, unreachable: 3, differs: 4 } as const;

/** Ends the command with a message, and no stack trace. */
export class Failure extends Error {
  readonly kind: keyof typeof EXIT;

  constructor(kind: keyof typeof EXIT, message: string) {
    super(message);
    this.kind = kind;
  }
}

export const usage = (message: string) => new Failure('usage', message);

const ADVICE: Record<string, string> = {
  unreachable: 'Check --url or BELFRY_URL. For a local stack, run `belfry dev`.',
  unexpected_answer: "Check that --url or BELFRY_URL is the stack's HttpUrl.",
  unauthenticated: 'Check --key or BELFRY_KEY.',
  tenant_required: 'Add --tenant <id>; `belfry tenants list` shows them.',
  unknown_tenant: '`belfry tenants list` shows the tenants.',
  unknown_scene: '`belfry scenes list` shows the saved scenes, and `belfry scenes push` saves those in files.',
  unknown_user: '`belfry users save` creates users.',
  no_route: 'The stack may be older than this command: deploy this version.',
};

/** What to tell the user of an error, and the exit code. */
export function explain(error: unknown): { code: string; detail: string; advice?: string; exit: number } {
  if (error instanceof Failure) return { code: error.kind, detail: error.message, exit: EXIT[error.kind] };
  if (error instanceof BelfryError) {
    const { code, message, status } = error;
    const unanswered = status === undefined ? code === 'unreachable' : status >= 500 || status === 429;
    return { code, detail: message, advice: ADVICE[code], exit: unanswered ? EXIT.unreachable : EXIT.failed };
  }
  const { code = 'failed', message, name } = error as NodeJS.ErrnoException;
  // The client throws these for an argument that it will not send.
  return name === 'TypeError'
    ? { code: 'usage', detail: message, exit: EXIT.usage }
    : { code, detail: message, exit: EXIT.failed };
}
