import { useLayoutEffect } from 'preact/hooks';
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import { useInbox } from './context.ts';
import { TextButton } from './controls.tsx';
import { useResettingState } from './hooks.ts';

/** A press that comes this soon after a text appears was meant for what was there before. */
const GLANCE_MS = 600;

export function AcknowledgeButton({ item: { id, title, body } }: { item: InboxItem }) {
  const { inbox, t, attempt } = useInbox();
  const text = [id, title, body];
  const [seen, setSeen] = useResettingState(false, text);
  useLayoutEffect(() => {
    const timer = setTimeout(setSeen, GLANCE_MS, true);
    return () => clearTimeout(timer);
  }, text);

  return (
    <TextButton kind="primary" disabled={!seen} onClick={() => attempt(inbox.acknowledge(id))}>
      {t.acknowledge}
    </TextButton>
  );
}
