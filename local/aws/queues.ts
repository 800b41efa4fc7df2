import { randomUUID } from 'node:crypto';
import type { Cloud } from '../cloud.ts';
import { chunks, tally } from '../meter.ts';
import { StartupError } from '../startup-error.ts';
import type { Resource } from '../template.ts';

interface QueueProps {
  VisibilityTimeout?: number;
  MessageRetentionPeriod?: number;
  RedrivePolicy?: { deadLetterTargetArn: string; maxReceiveCount: number };
}

export interface SqsContent {
  body: string;
  group?: string;
  hops?: number;
  attributes?: Record<string, { DataType: string; StringValue?: string; BinaryValue?: string }>;
  deadLetterSource?: string;
}

export interface SqsMessage extends SqsContent {
  id: string;
  sentAt: number;
  receives: number;
}

/** Decides when a message shows, in seconds: never, later than it asked, or once for each of several delays. */
export type QueueTap = (queue: string, body: string, delaySeconds: number) => number[];

type SqsMessageRow = { id: string; content: string; sentAt: number; receives: number };

export type LocalQueues = ReturnType<typeof createQueues>;
export type LocalQueue = LocalQueues['all'][number];

/** SQS's standard queues, on the runtime's clock. Message groups take turns, as in a fair queue. */
export function createQueues({ stack, database, clock, meter }: Cloud) {
  const { sql } = database;
  // A message has a `turn` while it is visible. Whoever held one before a restart is gone, so it shows again.
  sql.exec(`CREATE TABLE IF NOT EXISTS messages (id TEXT PRIMARY KEY, queue TEXT, content TEXT, sentAt INTEGER,
      receives INTEGER, visibleAt INTEGER, turn INTEGER);
    CREATE INDEX IF NOT EXISTS messages_in_turn ON messages (queue, turn, visibleAt);
    UPDATE messages SET turn = NULL, visibleAt = iif(receives > 0, 0, visibleAt)`);
  const insert = sql.prepare('REPLACE INTO messages VALUES (?, ?, ?, ?, 0, ?, ?)');
  const ripe = sql.prepare(`SELECT id, content ->> 'group' AS "group" FROM messages
    WHERE queue = ? AND turn IS NULL AND visibleAt <= ? ORDER BY visibleAt`);
  const show = sql.prepare('UPDATE messages SET turn = ? WHERE id = ?');
  const first = sql.prepare('SELECT * FROM messages WHERE queue = ? AND turn >= 0 ORDER BY turn, visibleAt LIMIT ?');
  const hide = sql.prepare('UPDATE messages SET turn = NULL, visibleAt = ?, receives = receives + ? WHERE id = ?');
  const remove = sql.prepare('DELETE FROM messages WHERE queue = ? AND id = ?');
  const removeOld = sql.prepare('DELETE FROM messages WHERE queue = ? AND sentAt < ?');
  const nextHidden = sql.prepare('SELECT min(visibleAt) AS at FROM messages WHERE queue = ? AND turn IS NULL');
  const front = sql.prepare(`SELECT count(*) AS count, min(visibleAt) AS since
    FROM (SELECT visibleAt FROM messages WHERE queue = ? AND turn >= 0 LIMIT ?)`);
  const counts =
    sql.prepare(`SELECT count(turn) AS visible, count(*) FILTER (WHERE turn IS NULL AND receives > 0) AS inFlight,
    count(*) FILTER (WHERE turn IS NULL AND receives = 0) AS delayed FROM messages WHERE queue = ?`);

  let tap: QueueTap | undefined;

  function open({ name, arn, ref: url, props }: Resource<QueueProps>) {
    const { VisibilityTimeout = 30, MessageRetentionPeriod = 4 * 86_400, RedrivePolicy } = props;
    const lastTurns = new Map<string, number>();
    const listeners = new Set<() => void>();
    let currentTurn = 0;

    /** A quiet group's message goes to the front; a busy group's goes behind that group's own. */
    function nextTurn(group: string): number {
      const turn = Math.max(currentTurn, (lastTurns.get(group) ?? -1) + 1);
      lastTurns.set(group, turn);
      return turn;
    }
    function showRipe(): void {
      for (const row of ripe.all(name, clock.now())) show.run(nextTurn(String(row.group ?? '')), row.id as string);
    }
    function notify(): void {
      for (const listener of listeners) listener();
    }
    function send(content: SqsContent, { id = randomUUID() as string, delaySeconds = 0, sentAt = clock.now() } = {}) {
      for (const [copy, delay] of (tap?.(name, content.body, delaySeconds) ?? [delaySeconds]).entries()) {
        const turn = delay ? null : nextTurn(content.group ?? '');
        insert.run(copy ? randomUUID() : id, name, JSON.stringify(content), sentAt, clock.now() + delay * 1000, turn);
      }
      notify();
    }

    function receive(limit: number, hideSeconds = VisibilityTimeout): SqsMessage[] {
      const messages: SqsMessage[] = [];
      database.atomically(() => {
        showRipe();
        for (const { id, content, sentAt, receives, turn } of first.all(name, limit) as (SqsMessageRow & {
          turn: number;
        })[]) {
          currentTurn = turn;
          if (RedrivePolicy && receives >= RedrivePolicy.maxReceiveCount) {
            moveTo(
              RedrivePolicy.deadLetterTargetArn,
              { ...JSON.parse(content), deadLetterSource: arn },
              { id, sentAt },
            );
          } else {
            hide.run(clock.now() + hideSeconds * 1000, 1, id);
            messages.push({ ...JSON.parse(content), id, sentAt, receives: receives + 1 });
          }
        }
      });
      return messages;
    }

    return {
      name,
      arn,
      url,
      visibilitySeconds: VisibilityTimeout,
      redrivePolicy: RedrivePolicy,
      listeners,
      send,
      receive,
      delete: (id: string) => void remove.run(name, id),
      changeVisibility(id: string, seconds: number): void {
        hide.run(clock.now() + seconds * 1000, 0, id);
        notify();
      },
      /** How many messages are visible, counting no further than `limit`, and since when. */
      waiting(limit: number) {
        showRipe();
        return front.get(name, limit) as { count: number; since: number };
      },
      nextVisibleAt: () => nextHidden.get(name)?.at as number | null,
      depth() {
        showRipe();
        return { ...(counts.get(name) as { visible: number; inFlight: number; delayed: number }) };
      },
      expire: () => void removeOld.run(name, clock.now() - MessageRetentionPeriod * 1000),
    };
  }

  const all = stack.all<QueueProps>('AWS::SQS::Queue').map(open);
  function moveTo(arn: string, content: SqsContent, original: { id: string; sentAt: number }): void {
    byArn(arn).send(content, original);
  }
  function byArn(arn: string) {
    const queue = all.find((each) => each.arn === arn);
    if (!queue) throw new StartupError(`The local runtime can only use a queue of this stack here, not ${arn}.`);
    return queue;
  }

  return {
    all,
    byArn,
    tap(next?: QueueTap): void {
      tap = next;
    },
    /** Meters one request, whether a function or AWS itself makes it. */
    bill(action: string, messages: SqsContent[] = []): void {
      const bytes = messages.reduce((sum, { body }) => sum + Buffer.byteLength(body), 0);
      const units = action.startsWith('Delete') ? 1 : chunks(bytes, 64);
      meter.sqs.requests++;
      meter.sqs.billedRequests += units;
      if (messages.some(({ group }) => group)) meter.sqs.fairRequests += units;
      if (action.startsWith('Send')) meter.sqs.messages += messages.length;
      tally(meter.sqs.byOperation, action);
    },
    expire(): void {
      for (const queue of all) queue.expire();
    },
  };
}

export function systemAttributes({ receives, sentAt, group, deadLetterSource }: SqsMessage) {
  return {
    ApproximateReceiveCount: String(receives),
    SentTimestamp: String(sentAt),
    MessageGroupId: group,
    DeadLetterQueueSourceArn: deadLetterSource,
  };
}
