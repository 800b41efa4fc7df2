import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { Binding } from './function.ts';
import type { Monitor } from './monitor.ts';
import type { ResolvedProps } from './props.ts';
import type { LaneQueues } from './queues.ts';
import type { SocketApi } from './sockets.ts';
import type { Storage } from './storage.ts';

/** What the constructs that hold functions are built on. */
export interface Parts {
  options: ResolvedProps;
  bus: IEventBus;
  monitor: Monitor;
  storage: Storage;
  queues: LaneQueues;
  sockets: SocketApi;
  retention: Binding;
}
