import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { useInbox } from './context.ts';
import { Placeholder, Problem, TextButton } from './controls.tsx';
import type { createView } from './preferences/view.tsx';

export type LoadPreferences = () => Promise<{ createView: typeof createView }>;

/** Gives the place where the preferences draw themselves. Few users open them, so they load when they are `wanted`. */
export function usePreferencesSlot(load: LoadPreferences, wanted: boolean) {
  const context = useInbox();
  const { state, t } = context;
  // `null` once loading has failed.
  const [loaded, setLoaded] = useState<Awaited<ReturnType<LoadPreferences>> | null>();
  const draw = useMemo(() => loaded?.createView(), [loaded, state.user]);
  const slot = useRef<HTMLDivElement>(null);
  const fetchView = () => load().then(setLoaded, () => setLoaded(null));
  useLayoutEffect(() => void (wanted && fetchView()), [wanted]);
  useLayoutEffect(() => void (slot.current && draw?.(slot.current, context)));

  if (draw && state.preferences && state.categories)
    return <div ref={slot} key="slot" class="scroll" part="preferences" />;
  if (loaded !== null) return <Placeholder loaded={false} />;
  return (
    <Problem text={t.unreachable}>
      <TextButton onClick={fetchView}>{t.retry}</TextButton>
    </Problem>
  );
}
