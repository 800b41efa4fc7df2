import { randomUUID } from 'node:crypto';
import type { DynamoDBRecord, StreamRecord } from 'aws-lambda';
import type { Cloud } from '../cloud.ts';
import { REGION } from '../resource-types.ts';
import { itemSize, type WireItem } from './capacity.ts';

export type Streams = ReturnType<typeof createStreams>;

/** Decides what a stream delivers in place of a record: nothing, it twice, or others held back before. */
export type StreamTap = (record: DynamoDBRecord) => DynamoDBRecord[];

interface Reader {
  name: string;
  streamArn: string;
  wants(record: DynamoDBRecord): boolean;
  wake(): void;
}

/** Each table's stream is one shard. A record is kept only for the mappings whose filters want it. */
export function createStreams({ database: { sql }, clock }: Cloud) {
  sql.exec(`CREATE TABLE IF NOT EXISTS stream (position INTEGER PRIMARY KEY AUTOINCREMENT, reader TEXT, record TEXT)`);
  const insert = sql.prepare('INSERT INTO stream (reader, record) VALUES (?, ?)');
  const select = sql.prepare('SELECT position, record FROM stream WHERE reader = ? ORDER BY position LIMIT ?');
  const trim = sql.prepare('DELETE FROM stream WHERE reader = ? AND position <= ?');
  const readers: Reader[] = [];
  const taps = new Set<StreamTap>();

  return {
    tap(tap: StreamTap): () => void {
      taps.add(tap);
      return () => void taps.delete(tap);
    },

    append(streamArn: string, view: string, Keys: WireItem, before?: WireItem, after?: WireItem): void {
      const record: DynamoDBRecord = {
        eventID: randomUUID(),
        eventName: !after ? 'REMOVE' : before ? 'MODIFY' : 'INSERT',
        eventVersion: '1.1',
        eventSource: 'aws:dynamodb',
        eventSourceARN: streamArn,
        awsRegion: REGION,
        dynamodb: {
          ApproximateCreationDateTime: Math.floor(clock.now() / 1000),
          Keys,
          NewImage: view.includes('NEW') ? after : undefined,
          OldImage: view.includes('OLD') ? before : undefined,
          SizeBytes: itemSize(after ?? Keys),
          StreamViewType: view as StreamRecord['StreamViewType'],
        },
      };
      for (const each of taps.values().reduce((records, tap) => records.flatMap((one) => tap(one)), [record])) {
        for (const reader of readers) {
          if (reader.streamArn !== each.eventSourceARN || !reader.wants(each)) continue;
          insert.run(reader.name, JSON.stringify(each));
          reader.wake();
        }
      }
    },

    open(reader: Reader) {
      readers.push(reader);
      return {
        peek: (limit: number): DynamoDBRecord[] =>
          select.all(reader.name, limit).map((row) => {
            const record = JSON.parse(row.record as string);
            record.dynamodb.SequenceNumber = String(row.position).padStart(21, '0');
            return record;
          }),
        checkpoint: (last?: DynamoDBRecord) => trim.run(reader.name, Number(last?.dynamodb?.SequenceNumber ?? 0)),
      };
    },
  };
}
