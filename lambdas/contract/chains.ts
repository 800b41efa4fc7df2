// Apart from the scene's schemas, which the functions that only send need not build.
import type { ChannelRoute, Channels } from './scenes.ts';

/** A scene's channels as fallback chains. A lone channel is a chain of one. */
export const chainsOf = (channels: Channels): ChannelRoute[][] =>
  channels.map((chain) => [chain].flat().map((each) => (typeof each === 'string' ? { channel: each } : each)));
