import { fieldsWith } from '../contract/vocabulary.ts';
import type { Table } from '../platform/table.ts';
import type { PreparedMessage } from './prepare-message.ts';
import { isSuppressed, type Target } from './targets.ts';

/** Takes out the copies that are suppressed, and those for someone who gets the message already. Counts the rest. */
export async function withUsableCopies(
  main: Table,
  tenant: string,
  { account, address }: Target,
  message: PreparedMessage,
) {
  const content: Record<string, unknown> = { ...message.content };
  const seen = new Set([address.toLowerCase()]);
  const isNew = (copy: string) => !seen.has(copy.toLowerCase()) && seen.add(copy.toLowerCase());
  const counts = await Promise.all(
    fieldsWith(account.provider.channel, 'copies').map(async (field) => {
      const named = ((content[field] ?? []) as string[]).filter(isNew);
      const barred = await Promise.all(
        named.map((copy) => isSuppressed(main, tenant, message.lane, { account, address: copy })),
      );
      const usable = named.filter((_, index) => !barred[index]);
      content[field] = usable;
      return usable.length;
    }),
  );
  return {
    message: { ...message, content: content as PreparedMessage['content'] },
    copies: counts.reduce((sum, count) => sum + count, 0),
  };
}
