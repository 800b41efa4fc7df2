import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { refresh } from '../loading.ts';
import { redraw } from '../redraw.ts';
import { t } from '../words/translate.ts';
import { Button } from './button.tsx';
import { Form } from './form.tsx';
import { toast } from './toasts.tsx';

let current: VNode | undefined;
let opened = 0;

/** Shows a `Dialog` in place of any that is open. */
export function openDialog(dialog: VNode): void {
  [current, opened] = [dialog, opened + 1];
  redraw();
}

export function closeDialog(): void {
  current = undefined;
  redraw();
}

/** A question goes when its holder does, so that it is never answered for another tenant or key. */
export function Dialogs() {
  useLayoutEffect(() => closeDialog, []);
  return <div key={opened}>{current}</div>;
}

export function Dialog({ title, children }: { title: string; children: ComponentChildren }) {
  const [element, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const [dialog, opener] = [element.current, document.activeElement as HTMLElement | null];
    dialog?.showModal();
    return () => {
      dialog?.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog ref={element} aria-labelledby={id} onCancel={closeDialog}>
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

export interface Question {
  title: string;
  submit: string;
  danger?: boolean;
  disabled?: boolean;
  /** Makes the change, after which the page is fetched again. It may open the next dialog. */
  run(): Promise<unknown>;
  /** Said when it has worked. Where that depends on the answer, `run` says it instead. */
  done?: string;
  children?: ComponentChildren;
}

export function FormDialog({ title, run, done, ...form }: Question) {
  async function submit() {
    const mine = opened;
    await run();
    if (opened === mine) closeDialog();
    if (done) toast(done);
    refresh();
  }
  return (
    <Dialog title={title}>
      <Form {...form} onSubmit={submit} secondary={<Button onClick={closeDialog}>{t('Cancel')}</Button>} />
    </Dialog>
  );
}

/** Asks first. The focus starts on Cancel, so a stray Enter does no harm. */
export const confirm = ({ text, ...question }: Omit<Question, 'children'> & { text: string }) =>
  openDialog(
    <FormDialog {...question}>
      <p>{text}</p>
    </FormDialog>,
  );

export const inform = (title: string, content: ComponentChildren) =>
  openDialog(
    <Dialog title={title}>
      <Form submit={t('Done')} onSubmit={closeDialog}>
        {content}
      </Form>
    </Dialog>,
  );

/** Makes a change that needs no question. */
export async function act(change: Promise<unknown>, done: string): Promise<void> {
  await change.finally(refresh);
  toast(done);
}
