import type { ComponentChildren } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Scope } from '../../../lambdas/contract/tenants.ts';
import { keepingTenant, may, ViewScope } from '../session.ts';
import { describeError } from '../words/problems.ts';
import { t } from '../words/translate.ts';
import { Icon, type IconName } from './icon.tsx';
import { toast } from './toasts.tsx';

interface ButtonProps {
  /** While its promise is open the button is busy, and a rejection is shown. */
  onClick(): unknown;
  tone?: 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  /** The name for a screen reader, where the text alone does not say what the button acts on. */
  label?: string;
  disabled?: boolean;
  /** A key without it does not see the button. A primary or dangerous one needs its view's scope by default. */
  needs?: Scope;
  children?: ComponentChildren;
}

export function Button({ onClick, tone, icon, label, disabled, needs, children }: ButtonProps) {
  const [busy, setBusy] = useState(false);
  const viewScope = useContext(ViewScope);
  if (!may(needs ?? (tone === 'primary' || tone === 'danger' ? viewScope : undefined))) return null;
  async function press() {
    if (busy) return;
    setBusy(true);
    try {
      await keepingTenant(onClick);
    } catch (error) {
      toast(describeError(error as Error), 'bad');
    }
    setBusy(false);
  }
  return (
    <button
      type="button"
      class={`button ${tone ?? ''} ${children ? '' : 'square'}`}
      aria-label={label}
      title={children ? undefined : label}
      aria-busy={busy}
      disabled={disabled}
      onClick={press}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export const NewLink = ({ href, children }: { href: string; children: string }) =>
  may(useContext(ViewScope)) && (
    <a class="button primary" href={href}>
      <Icon name="plus" />
      {children}
    </a>
  );

export function Copyable({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <div class="copyable">
      <code>{text}</code>
      <Button onClick={copy}>
        <span aria-live="polite">{copied ? t('Copied') : t('Copy')}</span>
      </Button>
    </div>
  );
}
