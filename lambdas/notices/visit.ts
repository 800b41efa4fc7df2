import pMap from 'p-map';
import { factsOf } from '../inbox/audit.ts';
import { post } from '../inbox/ledger.ts';
import type { Dispatching } from '../notifications/dispatch.ts';
import type { Notification } from '../notifications/notification.ts';
import type { Writer } from '../notifications/writer.ts';
import { withWriter } from '../notifications/writer.ts';
import type { Tables } from '../platform/services.ts';
import { SECOND } from '../platform/time.ts';
import { ledgerOf, type Notice } from './notice.ts';
import { notificationKeyOf, type RecipientCursor, walkRecipients } from './recipients.ts';
import type { Progress } from './round.ts';

const [BUDGET, PER_SECOND] = [10 * SECOND, 500];

/**
 * One step's worth of a visit to the inbox item of everyone who has not acknowledged.
 * With `thorough` it reads every entry, where the index could miss a new one.
 */
export async function visitUnacknowledged(
  services: Dispatching & Tables,
  notice: Notice,
  { from, thorough, hops }: { from: RecipientCursor; thorough?: boolean; hops: number },
  visit: (notification: Notification, writer: Writer) => Promise<unknown>,
): Promise<Progress> {
  const { main, inbox } = services;
  const [started, deadline] = [Date.now(), performance.now() + BUDGET];
  let spent = 0;
  for await (const { entries, next } of walkRecipients(main, notice, from, { limit: 500, unacknowledged: !thorough })) {
    const keys = entries
      .filter(({ acknowledgedAt }) => !acknowledgedAt)
      .map((entry) => notificationKeyOf(notice, entry));
    const found = await inbox.getAll<Notification>(keys);
    await withWriter(services, (writer) => pMap(found, (each) => visit(each, writer), { concurrency: 16 }), hops);
    // Read again, since a notification that a visit left alone may have been acknowledged meanwhile.
    await post(main, ledgerOf(notice), (await inbox.getAll<Notification>(keys)).map(factsOf));

    spent += (keys.length * SECOND) / PER_SECOND;
    if (next && (spent >= BUDGET || performance.now() > deadline)) return { place: next, at: started + spent };
  }
  return { place: undefined };
}
