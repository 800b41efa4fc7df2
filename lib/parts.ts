import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { Access } from './function.ts';
import type { Monitor } from './monitor.ts';
import type { Options } from './props.ts';
import type { Queues } from './queues.ts';
import type { Sockets } from './sockets.ts';
import type { Storage } from './storage.ts';

/** What the constructs that hold functions are built on. */
export interface Parts {
  options: Options;
  bus: IEventBus;
  monitor: Monitor;
  storage: Storage;
  queues: Queues;
  sockets: Sockets;
  retention: Access;
}
