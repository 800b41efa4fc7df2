// A provider's rolling 24-hour quota. The provider's own count is the truth, since it includes what others send on the
// same AWS account. Between two readings of it, the senders count for themselves.
import type { Provider } from '../channels/providers/provider.ts';
import { ALL_TENANTS, type Lane } from '../contract/vocabulary.ts';
import { type DeploymentStatus, type QuotaReading, type Settings, STATUS_KEY } from '../directory/tenants.ts';
import { cache } from '../platform/cache.ts';
import { attribute, expr } from '../platform/expression.ts';
import { log, logError } from '../platform/log.ts';
import type { Item, Table } from '../platform/table.ts';
import { HOUR, MINUTE } from '../platform/time.ts';
import { takePermit } from './rate-limit.ts';

/** How full the day may be for a lane to send. The transactional lane has all of it. */
const DAY_SHARE = { marketing: 0.8, system: 0.9 };
const REFRESH_AFTER = MINUTE;
/** An older reading says too little about the day. */
const USABLE_FOR = HOUR;

const fieldOf = ({ name }: Provider) => `quota_${name}` as const;
export const readingOf = ({ status }: Settings, provider: Provider) => status[fieldOf(provider)];

/** An instance asks once in this time, so a provider that will not say is not asked with every send. */
const asked = cache<QuotaReading | undefined>({ max: 10, ttl: REFRESH_AFTER });

/** Gives the settings with a reading that is fresh enough for this lane, if the provider gives one. */
export async function withFreshQuota(main: Table, settings: Settings, provider: Provider, lane: Lane) {
  const known = readingOf(settings, provider);
  // Orders need only the rate, which seldom changes.
  const maxAge = lane === 'transactional' ? USABLE_FOR : REFRESH_AFTER;
  if (!provider.readQuota || (known && known.at > Date.now() - maxAge)) return settings;
  const fresh = await asked(`${provider.name}#${known?.at}`, () =>
    refresh(main, provider).catch((error) => void logError('quota_not_read', error, { provider: provider.name })),
  );
  return fresh ? { ...settings, status: { ...settings.status, [fieldOf(provider)]: fresh } } : settings;
}

/** The first instance's reading stands, so that all of them count against the same one. */
async function refresh(main: Table, provider: Provider): Promise<QuotaReading | undefined> {
  const quota = await provider.readQuota?.();
  if (!quota) return undefined;
  const [field, reading] = [fieldOf(provider), { ...quota, at: Date.now() }];
  const stored = attribute(field);
  const condition = expr`attribute_not_exists(${stored}) OR ${stored}.#at <= ${reading.at - REFRESH_AFTER}`;
  if (!(await main.update(STATUS_KEY, { set: { [field]: reading }, condition })))
    return (await main.get<Item & DeploymentStatus>(STATUS_KEY))?.[field];
  const { perDay, sent } = reading;
  if (roomIn(reading, 'marketing') <= 0) log('daily_quota_low', { provider: provider.name, perDay, sent });
  return reading;
}

/** How many more a lane could send when the reading was taken. */
export function roomIn(reading: QuotaReading | undefined, lane: Lane): number {
  if (lane === 'transactional' || reading?.perDay === undefined || reading.at <= Date.now() - USABLE_FOR)
    return Infinity;
  return Math.floor(reading.perDay * DAY_SHARE[lane]) - reading.sent;
}

/** Gives false if what is left of the day is kept for a more urgent lane. */
export async function takeDailyPermit(main: Table, settings: Settings, provider: Provider, lane: Lane) {
  const reading = readingOf(settings, provider);
  const room = roomIn(reading, lane);
  if (!reading || room === Infinity) return true;
  // Counting costs writes, so it starts only once the rate could use up the room before the next reading.
  const couldSend = (reading.perMinute * (Date.now() - reading.at + REFRESH_AFTER)) / MINUTE;
  if (room > 2 * couldSend) return true;
  return takePermit(main, `${ALL_TENANTS}#${provider.name}#day`, { start: reading.at, capacity: room });
}
