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

/** Gives the ref for a `<dialog>` that is modal while `open`. No attribute can make it so. */
export function useModal(open: boolean) {
  const ref = useRef<HTMLDialogElement>(null);
  // After every render, because the browser can close a dialog too.
  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog || dialog.open === open) return;
    if (open) dialog.showModal();
    else dialog.close();
  });
  return ref;
}
