/** A value that a template cannot use. The message goes on from the value's name: "data.total: is not a number". */
export class ValueFault extends Error {
  readonly value: unknown;

  constructor(value: unknown, complaint: string) {
    super(complaint);
    this.value = value;
  }
}

/** A filter was given nothing to work on. */
export class MissingValue extends Error {}

export class TimeLimitPassed extends Error {
  override message = 'takes longer than the time limit allows';
}
