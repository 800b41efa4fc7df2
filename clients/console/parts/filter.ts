import { useLayoutEffect, useRef } from 'preact/hooks';
import { go } from '../location.ts';
import { useValues } from './fields.tsx';

/**
 * The fields of a search or a filter. They follow the address when a link or Back changes it, but not when `apply`
 * does, since the next search may be half typed by then.
 */
export function useFilter<V extends object>(inAddress: V) {
  const [typed, bind, setTyped] = useValues(inAddress);
  const shown = useRef(location.hash);
  useLayoutEffect(() => {
    if (shown.current !== location.hash) setTyped(inAddress);
    shown.current = location.hash;
  }, [JSON.stringify(inAddress)]);
  function apply(...target: Parameters<typeof go>) {
    go(...target);
    shown.current = location.hash;
  }
  return [typed, bind, apply] as const;
}
