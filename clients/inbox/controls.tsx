import type { ComponentChildren } from 'preact';
import { useInbox } from './context.ts';
import { Icon, type InboxIconName } from './icons.tsx';

interface TextButtonProps {
  kind?: 'primary' | 'danger' | 'more';
  disabled?: boolean;
  onClick(event: MouseEvent): unknown;
  children: string;
}

export const TextButton = ({ kind, disabled, onClick, children }: TextButtonProps) => (
  <button type="button" part="button" class={`button ${kind ?? ''}`} disabled={disabled} onClick={onClick}>
    {children}
  </button>
);

interface ToolButtonProps {
  /** Names both its icon and its label. */
  name: Exclude<InboxIconName, 'bell'>;
  expanded?: boolean;
  onClick(): unknown;
}

export function ToolButton({ name, expanded, onClick }: ToolButtonProps) {
  const { t } = useInbox();
  return (
    <button
      type="button"
      class={`tool ${name}`}
      title={t[name]}
      aria-label={t[name]}
      aria-expanded={expanded}
      onClick={onClick}
    >
      <Icon name={name} />
    </button>
  );
}

export const Problem = ({ text, children }: { text: string; children?: ComponentChildren }) =>
  text ? (
    <div class="problem row" role="alert">
      <span class="grow">{text}</span>
      {children}
    </div>
  ) : null;

/** Stands in for a list that is empty or has not come yet. */
export function Placeholder({ loaded }: { loaded: boolean }) {
  const { state, t } = useInbox();
  return (
    <div class="empty" part="empty" role="status">
      <Icon name="bell" />
      {!state.error && (state.user || state.signingIn ? (loaded ? t.empty : t.loading) : t.signedOut)}
    </div>
  );
}
