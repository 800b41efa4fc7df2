/** The first moment after `after` at which clocks in `timezone` show `timeOfDay`, such as `08:00`. */
export async function nextLocalTime(timeOfDay: string, timezone: string, after: number): Promise<number> {
  // Most invocations have no use for it, so it stays out of the cold start.
  const { Cron } = await import('croner');
  const [hour, minute] = timeOfDay.split(':');
  const next = new Cron(`${minute} ${hour} * * *`, { timezone }).nextRun(new Date(after));
  if (!next) throw new Error(`${timeOfDay} never comes in ${timezone}`);
  return next.getTime();
}
