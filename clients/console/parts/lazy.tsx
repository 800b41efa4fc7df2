import type { FunctionComponent } from 'preact';
import { useLoad } from '../loading.ts';
import { t } from '../words/translate.ts';
import { Loaded } from './states.tsx';

/** A component whose code is fetched when it is first shown. */
export function lazy<P extends object>(load: () => Promise<FunctionComponent<P>>): FunctionComponent<P> {
  let View: FunctionComponent<P> | undefined;
  async function fetchCode() {
    // A deploy renames the files, so asking again would not help.
    View = await load().catch(() => {
      throw new Error(t('This part of the console could not be fetched. Reload the page.'));
    });
  }
  return (props) => {
    const loading = useLoad(fetchCode, null, { once: true });
    return View ? <View {...props} /> : <Loaded from={loading}>{() => null}</Loaded>;
  };
}
