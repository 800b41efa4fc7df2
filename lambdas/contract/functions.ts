import { type Lane, OUTSIDE_CHANNELS, type OutsideChannel } from './vocabulary.ts';

const TABLES = ['MAIN_TABLE', 'INBOX_TABLE'] as const;
const SENDER = [...TABLES, 'QUEUES', 'MASTER_SECRET', 'API_URL', 'CHANNELS', 'BUCKET'] as const;
const SERVER_API = [...TABLES, 'QUEUES', 'MASTER_SECRET', 'OPERATOR_SECRET', 'RETENTION_DAYS', 'BUCKET'] as const;

/** Each function's environment. The stack must supply exactly these, and the handler reads them at cold start. */
export const FUNCTIONS = {
  'send-api': SERVER_API,
  'inbox-api': [...TABLES, 'MASTER_SECRET', 'SOCKET_URL'],
  'admin-api': [...SERVER_API, 'SOCKET_CALLBACK_URL', 'SOCKET_URL', 'API_URL'],
  web: ['BUCKET_ORIGIN'],
  socket: ['MAIN_TABLE', 'MASTER_SECRET'],
  intake: [...TABLES, 'QUEUES', 'RETENTION_DAYS', 'BUCKET'],
  worker: [...TABLES, 'QUEUES', 'RETENTION_DAYS', 'SOCKET_CALLBACK_URL', 'BUS_NAME', 'ALERT_TOPIC', 'BUCKET'],
  relay: ['MAIN_TABLE', 'QUEUES', 'SOCKET_CALLBACK_URL'],
  sweeper: [...TABLES, 'QUEUES', 'CATCH_UP_PER_MINUTE'],
  /** One bundle, deployed once per channel and once for the marketing lane. */
  sender: SENDER,
  /** Not part of the stack: a producer deploys it in its own. */
  'producer-outbox': ['OUTBOX_TABLE', 'OUTBOX_BUS', 'OUTBOX_SOURCE', 'OUTBOX_DEAD_LETTERS'],
} as const;

export type FunctionName = keyof typeof FUNCTIONS;
export type Variable<F extends FunctionName> = (typeof FUNCTIONS)[F][number];

/**
 * Marketing has one queue for all its sends. A mapping runs at least two instances, so a queue per channel
 * would let one campaign take all ten instances that a new AWS account allows.
 */
export type QueueName = `${Lane}-work` | `${Exclude<Lane, 'marketing'>}-${OutsideChannel}` | 'marketing-send';

export const sendQueue = (lane: Lane, channel: OutsideChannel): QueueName =>
  lane === 'marketing' ? 'marketing-send' : `${lane}-${channel}`;

/** With the queues that only AWS writes to: the one for events that name no slower lane, and the dead letters. */
export type AnyQueueName = QueueName | 'intake' | `${Lane}-dead`;

export const queuesOfLane = (lane: Lane): AnyQueueName[] => [
  ...(lane === 'transactional' ? (['intake'] as const) : []),
  `${lane}-work`,
  ...new Set(OUTSIDE_CHANNELS.map((channel) => sendQueue(lane, channel))),
];

/** The `Source` of the events that Belfry itself puts on the bus. */
export const OWN_SOURCE = 'belfry';
