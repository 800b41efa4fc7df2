import type { Cloud } from '../cloud.ts';
import type { Functions } from './functions.ts';
import type { Mapping, MappingProps } from './mapping.ts';
import { mapQueue } from './queue-mapping.ts';
import type { LocalQueues } from './queues.ts';
import { mapStream } from './stream-mapping.ts';
import type { Streams } from './streams.ts';

interface MappingParts {
  functions: Functions;
  queues: LocalQueues;
  streams: Streams;
  maxInstances: number;
}

/** Connects each queue and stream to its function, and starts on whatever an earlier run left. */
export function startMappings(cloud: Cloud, { functions, queues, streams, maxInstances }: MappingParts): Mapping[] {
  const mappings = cloud.stack.all<MappingProps>('AWS::Lambda::EventSourceMapping').map((resource) => {
    const fn = functions.find(resource.props.FunctionName);
    return resource.props.EventSourceArn.includes(':dynamodb:')
      ? mapStream(cloud, resource, fn, streams, queues)
      : mapQueue(cloud, resource, fn, queues, maxInstances);
  });
  for (const mapping of mappings) mapping.wake();
  return mappings;
}
