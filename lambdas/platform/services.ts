import { FUNCTIONS, type FunctionName, type Variable } from '../contract/functions.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import { type Files, openFiles } from './files.ts';
import { type AlertOperator, openBus, openTopic, type PublishStatus } from './publishers.ts';
import { openQueues, type Queues } from './queues.ts';
import { openSecret, type Secret } from './secrets.ts';
import { openSockets, type Sockets } from './sockets.ts';
import { openTable, type Table } from './table.ts';
import { DAY } from './time.ts';

/** Everything outside the process. A function opens only those that its environment names. */
export interface Services {
  main: Table;
  inbox: Table;
  files: Files;
  queues: Queues;
  sockets: Sockets;
  masterKey: Secret;
  operatorKey: Secret;
  publishStatus: PublishStatus;
  alertOperator: AlertOperator;
  apiUrl: string;
  /** Those that are deployed. */
  channels: OutsideChannel[];
  bucketOrigin: string;
  socketUrl: string;
  /** In milliseconds. */
  retention: number;
  catchUpPerMinute: number;
  outbox: Table;
  outboxBus: string;
  outboxSource: string;
  outboxDeadLetters: string;
}

export type Needs<K extends keyof Services> = Pick<Services, K>;

export type Tables = Needs<'main' | 'inbox'>;

const OPENERS = {
  MAIN_TABLE: ['main', openTable],
  INBOX_TABLE: ['inbox', openTable],
  BUCKET: ['files', openFiles],
  QUEUES: ['queues', openQueues],
  SOCKET_CALLBACK_URL: ['sockets', openSockets],
  MASTER_SECRET: ['masterKey', openSecret],
  OPERATOR_SECRET: ['operatorKey', openSecret],
  BUS_NAME: ['publishStatus', openBus],
  ALERT_TOPIC: ['alertOperator', openTopic],
  CHANNELS: ['channels', JSON.parse],
  BUCKET_ORIGIN: ['bucketOrigin', String],
  API_URL: ['apiUrl', String],
  SOCKET_URL: ['socketUrl', String],
  RETENTION_DAYS: ['retention', (days: string) => Number(days) * DAY],
  CATCH_UP_PER_MINUTE: ['catchUpPerMinute', Number],
  OUTBOX_TABLE: ['outbox', openTable],
  OUTBOX_BUS: ['outboxBus', String],
  OUTBOX_SOURCE: ['outboxSource', String],
  OUTBOX_DEAD_LETTERS: ['outboxDeadLetters', String],
} as const satisfies Record<
  Variable<FunctionName>,
  { [K in keyof Services]: [K, (value: string) => Services[K]] }[keyof Services]
>;

export function openServices<F extends FunctionName>(name: F): Needs<(typeof OPENERS)[Variable<F>][0]> {
  const entries = FUNCTIONS[name].map((variable) => {
    const value = process.env[variable];
    if (!value) throw new Error(`${name} needs the environment variable ${variable}`);
    const [service, open] = OPENERS[variable];
    return [service, open(value)];
  });
  return Object.fromEntries(entries);
}
