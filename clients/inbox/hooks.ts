import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** State that goes back to `initial` when one of `inputs` changes. A `key` would do so too, but lose the focus. */
export function useResettingState<T>(initial: T, inputs: unknown[]) {
  const [value, setValue] = useState(initial);
  useLayoutEffect(() => setValue(initial), inputs);
  return [value, setValue] as const;
}

/**
 * Moves the focus to the nearest thing left when a render removes the element that has it. It would otherwise fall
 * back to the top of the page. A component needs this if its own state can remove a control.
 */
export function useFocusRecovery(root: ShadowRoot) {
  // Read while rendering, since by the time of the effect these nodes may have gone.
  const focused = root.activeElement;
  const item = focused?.closest('.item');
  const nearest = [item, item?.nextElementSibling, item?.previousElementSibling];

  useLayoutEffect(() => {
    if (!focused || focused.isConnected || root.activeElement) return;
    const find = (selector: string) => root.querySelector<HTMLElement>(selector);
    const title = nearest.find((each) => each?.isConnected)?.querySelector<HTMLElement>('.title');
    (title ?? find('.notice .scroll') ?? find('.scroll') ?? find('.bell'))?.focus();
  });
}

const RECHECK_MS = 250;

/**
 * Gives the ref for a `<dialog>` that is modal while `wanted` and while the page shows the element. Inside something
 * hidden, a modal dialog cannot be seen and yet locks the page.
 */
export function useModal(root: ShadowRoot, wanted: boolean) {
  const ref = useRef<HTMLDialogElement>(null);
  // After every render, because the browser can close a dialog too.
  useLayoutEffect(() => {
    function follow() {
      const open = wanted && !!root.querySelector('.spoken')?.checkVisibility();
      if (ref.current?.open !== open) ref.current?.[open ? 'showModal' : 'close']();
    }
    follow();
    if (!wanted) return;
    // No one observer reports every way in which an ancestor can be hidden.
    const timer = setInterval(follow, RECHECK_MS);
    return () => clearInterval(timer);
  });
  return ref;
}
