type Fields = Record<string, string | number | boolean | undefined>;

/** One line of JSON. Fields hold ids and codes only: never a secret, an address or a message's text. */
export function log(event: string, fields: Fields = {}): void {
  console.info(JSON.stringify({ event, ...fields }));
}

/** An error's message can quote what it choked on, so only its name and its stack frames are kept. */
export function logError(event: string, error: unknown, fields: Fields = {}): void {
  const { name, stack = '', code } = (error ?? {}) as Partial<Error> & { code?: string };
  const frames = stack.split('\n').filter((line) => line.startsWith('    at '));
  console.error(JSON.stringify({ event, ...fields, error: name, code, stack: frames.slice(0, 8) }));
}
