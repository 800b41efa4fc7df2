/** @jsxImportSource #inbox */
import type { ComponentChildren } from 'preact';
import { type IconName, icon } from './icons.tsx';
import type { View } from './view.ts';

type Press = (event: MouseEvent) => unknown;

export const button = (label: string, onClick: Press, kind = '') => (
  <button type="button" part="button" class={`button ${kind}`} onClick={onClick}>
    {label}
  </button>
);

export const tool = ({ t }: View, name: Exclude<IconName, 'bell'>, onClick: Press, expanded?: boolean) => (
  <button
    type="button"
    class={`tool ${name}`}
    title={t[name]}
    aria-label={t[name]}
    aria-expanded={expanded}
    onClick={onClick}
  >
    {icon(name)}
  </button>
);

export const problem = (text: ComponentChildren, remedy?: ComponentChildren) =>
  text && (
    <div class="problem row" role="alert">
      <span class="grow">{text}</span>
      {remedy}
    </div>
  );

/** Stands in for a list that is empty or has not come yet. */
export const placeholder = ({ state, t }: View, loaded: unknown) => (
  <div class="empty" part="empty" role="status">
    {icon('bell')}
    {!state.error && (state.user || state.signingIn ? (loaded ? t.empty : t.loading) : t.signedOut)}
  </div>
);
