import type { OutsideChannel } from '../contract/vocabulary.ts';
import { DESCRIPTORS } from '../contract/vocabulary.ts';
import type { ChannelAdapter } from './adapter.ts';
import type { Provider } from './providers/provider.ts';

const loaded = new Map<OutsideChannel, Promise<ChannelAdapter>>();

/** An adapter loads on first use, so a function runs the providers of only those channels that it meets. */
export function adapterOf(channel: OutsideChannel): Promise<ChannelAdapter> {
  // The bundler includes every file that fits the pattern.
  const adapter = loaded.get(channel) ?? import(`./${channel}/adapter.ts`).then((module) => module.adapter);
  loaded.set(channel, adapter);
  return adapter;
}

export const allAdapters = () => Promise.all(DESCRIPTORS.map(({ name }) => adapterOf(name)));

export const allProviders = async (): Promise<Provider[]> =>
  (await allAdapters()).flatMap(({ providers }) => providers);
