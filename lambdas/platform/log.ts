type LogFields = Record<string, string | number | boolean | undefined>;

// Lambda puts about 70 bytes before each line that goes through `console`, and they are billed.
const write = (stream: NodeJS.WriteStream, line: object) => void stream.write(`${JSON.stringify(line)}\n`);

export const logLine = (line: object): void => write(process.stdout, line);

/** One line of JSON. Fields hold ids and codes only: never a secret, an address or a message's text. */
export function log(event: string, fields: LogFields = {}): void {
  logLine({ event, ...fields });
}

/** An error's message can quote what it choked on, so only its name and its stack frames are kept. */
export function logError(event: string, error: unknown, fields: LogFields = {}): void {
  const { name, message = '', stack = '', code } = (error ?? {}) as Partial<Error> & { code?: string };
  const frames = stack
    .replace(message, '')
    .split('\n')
    .filter((line) => line.startsWith('    at '));
  write(process.stderr, { event, ...fields, error: name, code, stack: frames.slice(0, 8) });
}
