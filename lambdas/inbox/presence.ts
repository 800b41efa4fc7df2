import { shardOf, shards } from '../platform/ids.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { epochSeconds, HOUR, MINUTE } from '../platform/time.ts';

/** A user's open sockets, each with the time that it opened. Its sort key is the user's handle. */
export interface Presence extends Item {
  sockets: Record<string, number>;
}

/** Leads from a socket back to its user, since a disconnect carries no token. */
interface Connection extends Item {
  tenant: string;
  handle: string;
}

const SHARDS = 16;
/** API Gateway closes every socket after two hours, and does not always say so. */
const LIFETIME = 2 * HOUR + 5 * MINUTE;
const MAX_SOCKETS = 50;

export const presencePartitions = (tenant: string) => shards(SHARDS).map((shard) => `online#${tenant}#${shard}`);
export const presenceKey = (tenant: string, handle: string): Key => ({
  pk: `online#${tenant}#${shardOf(handle, SHARDS)}`,
  sk: handle,
});
const connectionKey = (connection: string) => ({ pk: `socket#${connection}`, sk: 'socket' });

export const socketsIn = (presence: Presence | undefined) =>
  Object.entries(presence?.sockets ?? {}).filter(([, openedAt]) => openedAt > Date.now() - LIFETIME);

/** Past the limit the oldest socket gets no more alerts: it is the likeliest to be dead. */
export async function connect(main: Table, tenant: string, handle: string, connection: string): Promise<void> {
  const ttl = epochSeconds(Date.now() + LIFETIME);
  const key = presenceKey(tenant, handle);
  await Promise.all([
    main.put<Connection>({ ...connectionKey(connection), tenant, handle, ttl }),
    main.change<Presence>(key, (presence) => {
      const kept = socketsIn(presence)
        .sort(([, a], [, b]) => b - a)
        .slice(0, MAX_SOCKETS - 1);
      return { ...key, ttl, sockets: { ...Object.fromEntries(kept), [connection]: Date.now() } };
    }),
  ]);
}

export async function disconnect(main: Table, connection: string): Promise<void> {
  const found = await main.get<Connection>(connectionKey(connection));
  if (!found) return;
  await forget(main, presenceKey(found.tenant, found.handle), [connection]);
  await main.delete(found);
}

export async function forget(main: Table, key: Key, connections: string[]): Promise<void> {
  await main.change<Presence>(key, (presence) => {
    const sockets = Object.fromEntries(socketsIn(presence).filter(([id]) => !connections.includes(id)));
    return presence && { ...presence, sockets };
  });
}

export async function closeSockets({ main, sockets }: Needs<'main' | 'sockets'>, tenant: string, handle: string) {
  const key = presenceKey(tenant, handle);
  const connections = socketsIn(await main.get<Presence>(key)).map(([id]) => id);
  if (!connections.length) return;
  await Promise.all(connections.map((id) => sockets.close(id)));
  await forget(main, key, connections);
}
