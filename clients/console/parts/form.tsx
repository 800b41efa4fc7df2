import type { ComponentChildren } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { useChange } from '../loading.ts';
import { keepingTenant, may, ViewScope } from '../session.ts';
import { t } from '../words/translate.ts';
import { Fault, Note } from './states.tsx';

interface FormProps {
  /** What it throws is shown above the button, and everything typed stays. */
  onSubmit(): unknown;
  submit: string;
  danger?: boolean;
  disabled?: boolean;
  /** Stands before the submit button. */
  secondary?: ComponentChildren;
  /** Stands above the buttons. */
  notes?: ComponentChildren;
  /** An error is taken down when this changes. */
  errorsEndWith?: unknown;
  inline?: boolean;
  /** Enter in a field does not submit, for a form that would put half-written work live. */
  deliberate?: boolean;
  children?: ComponentChildren;
}

/** A field that is folded away could not show why it was refused. */
export function unfold(field: Element | null): void {
  for (let fold = field?.closest('details'); fold; fold = fold.parentElement?.closest('details')) fold.open = true;
}

export function Form(props: FormProps) {
  const { onSubmit, submit, danger, disabled, secondary, notes, errorsEndWith, inline, deliberate, children } = props;
  const [state, setState] = useState<{ busy?: boolean; error?: Error }>({});
  // An inline form searches or filters.
  const allowed = may(useContext(ViewScope)) || inline;
  const foot = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (state.error) foot.current?.scrollIntoView({ block: 'nearest' });
  }, [state.error]);
  useChange(errorsEndWith, () => setState(({ busy }) => ({ busy })));

  async function run(event: Event) {
    event.preventDefault();
    if (state.busy || !allowed) return;
    setState({ busy: true });
    try {
      await keepingTenant(onSubmit);
      setState({});
    } catch (error) {
      setState({ error: error as Error });
    }
  }

  function holdEnter(event: KeyboardEvent) {
    if (deliberate && event.key === 'Enter' && event.target instanceof HTMLInputElement) event.preventDefault();
  }

  return (
    <form
      onKeyDown={holdEnter}
      class={inline ? 'inline' : 'stack'}
      onSubmit={run}
      onInvalidCapture={({ target }) => unfold(target as Element)}
    >
      {children}
      <div class="form-foot" ref={foot}>
        {notes}
        {state.error && <Fault error={state.error} />}
        {!allowed && <Note>{t('This key can look, but not save changes.')}</Note>}
        {allowed && (
          <div class="actions">
            {secondary}
            <button
              type="submit"
              class={`button primary ${danger ? 'danger' : ''}`}
              aria-busy={state.busy}
              disabled={disabled}
            >
              {submit}
            </button>
          </div>
        )}
      </div>
    </form>
  );
}
