/** The first moment after `after` that a cron pattern names in `timezone`, if one ever comes. */
export async function nextCronTime(pattern: string, timezone: string, after: number): Promise<number | undefined> {
  // Most invocations have no use for it, so it stays out of the cold start.
  const { Cron } = await import('croner');
  return new Cron(pattern, { timezone }).nextRun(new Date(after))?.getTime();
}

/** The first moment after `after` at which clocks in `timezone` show `timeOfDay`, such as `08:00`. */
export async function nextLocalTime(timeOfDay: string, timezone: string, after: number): Promise<number> {
  const [hour, minute] = timeOfDay.split(':');
  const next = await nextCronTime(`${minute} ${hour} * * *`, timezone, after);
  if (next === undefined) throw new Error(`${timeOfDay} never comes in ${timezone}`);
  return next;
}
