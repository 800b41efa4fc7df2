/**
 * Whether a double would change a number of JSON, or print it differently. A short number with an exponent is the same
 * number as a double, and people would rather read 1000 than 1e3.
 */
export const needsItsText = (value: number, source: string) =>
  String(value) !== source && !/^-?[\d.]{1,15}e/i.test(source);
