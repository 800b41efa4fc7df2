/** A reason not to start that the developer can act on. `npm start` prints it without a stack. */
export class StartupError extends Error {}

export function unsupported(what: string): never {
  throw new StartupError(`The local runtime does not implement ${what}. Add it under local/ or leave it out.`);
}
