const listeners = new Set<() => void>();

/** The session, the language, dialogs and toasts live outside components. Whoever changes one calls this. */
export function redraw(): void {
  for (const listener of listeners) listener();
}

export function onRedraw(listener: () => void): void {
  listeners.add(listener);
}
