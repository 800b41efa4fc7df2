import pMap from 'p-map';
import type { Frame } from '../contract/inbox.ts';
import { handleIn, idOf, tenantOf } from '../notifications/notification.ts';
import { ALERT_LEVELS, parseSignal } from '../notifications/signal.ts';
import type { InboxAlert } from '../platform/jobs.ts';
import { log, logError } from '../platform/log.ts';
import type { Needs } from '../platform/services.ts';
import { SECOND } from '../platform/time.ts';
import { forget, type Presence, presenceKey, socketsIn } from './presence.ts';

type Alerting = Needs<'main' | 'sockets'>;

/** A socket answers "gone" until its connect call has returned, too. */
const CONNECTING = 10 * SECOND;

const levelOf = ({ signal }: InboxAlert) => parseSignal(signal).alert ?? 'changed';
const strengthOf = (change: InboxAlert) => ALERT_LEVELS.indexOf(levelOf(change));

/** Lets a function that can reach the sockets alert users itself, as it dispatches. */
export const withAlerts = <S extends Alerting>(services: S) => ({
  ...services,
  alert: (changes: InboxAlert[]) => alertUsers(services, changes),
});

/** Sends one frame to each socket of the users whose notifications changed. Sockets only hint, so this never fails. */
async function alertUsers(services: Alerting, changes: InboxAlert[]): Promise<void> {
  const strongest = [...Map.groupBy(changes, ({ pk }) => pk).values()].map((list) =>
    list.reduce((best, next) => (strengthOf(next) >= strengthOf(best) ? next : best)),
  );
  try {
    const online = await Promise.all(
      strongest.map((change) => services.main.get<Presence>(presenceKey(tenantOf(change), handleIn(change)))),
    );
    await pMap(strongest, (change, index) => sendFrame(services, online[index], frameOf(change)), { concurrency: 16 });
  } catch (error) {
    logError('alert_failed', error);
  }
}

function frameOf(change: InboxAlert): Frame {
  const alert = levelOf(change);
  return alert === 'changed' ? { type: 'inbox.changed' } : { type: 'inbox.changed', id: idOf(change), alert };
}

/** Posts to all of one user's sockets, and forgets those that are gone. */
async function sendFrame({ main, sockets }: Alerting, presence: Presence | undefined, frame: Frame): Promise<void> {
  const gone: string[] = [];
  await Promise.all(
    socketsIn(presence).map(async ([connection, openedAt]) => {
      try {
        const reached = await sockets.post(connection, frame);
        if (reached && frame.id) log('alerted', { id: frame.id });
        if (!reached && openedAt < Date.now() - CONNECTING) gone.push(connection);
      } catch (error) {
        logError('alert_failed', error);
      }
    }),
  );
  if (presence && gone.length) await forget(main, presence, gone).catch((error) => logError('alert_failed', error));
}
