import type { Provider } from './provider.ts';
import { ses } from './ses.ts';
import { sns } from './sns.ts';

export const PROVIDERS: Provider[] = [ses, sns];

export function providerNamed(name: string): Provider | undefined {
  return PROVIDERS.find((provider) => provider.name === name);
}
