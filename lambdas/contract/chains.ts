// Apart from the scene's schemas, which the functions that only send need not build.
import type { Channel } from './vocabulary.ts';

/** One channel of a scene, with its options. */
export interface ChannelRoute {
  channel: Channel;
  afterSeconds?: number;
  ifUnread?: boolean;
  receiptSeconds?: number;
  optIn?: boolean;
}

type RouteEntry = Channel | ChannelRoute;

/** A scene's channels as fallback chains. A lone channel is a chain of one. */
export const chainsOf = (channels: (RouteEntry | RouteEntry[])[]): ChannelRoute[][] =>
  channels.map((chain) => [chain].flat().map((each) => (typeof each === 'string' ? { channel: each } : each)));
