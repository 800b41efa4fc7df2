import { randomUUID } from 'node:crypto';
import type { EventBridgeEvent } from 'aws-lambda';
import type { Cloud } from '../cloud.ts';
import { remember } from '../journal.ts';
import { chunks } from '../meter.ts';
import { ACCOUNT, arn, REGION } from '../resource-types.ts';
import { compilePattern, type Pattern } from './pattern.ts';
import type { LocalQueues } from './queues.ts';
import { AwsError, awsJson, notImplemented, readJsonCall, type Service } from './service.ts';

interface RuleProps {
  EventBusName?: string;
  EventPattern: Pattern;
  Targets?: { Arn: string; DeadLetterConfig?: { Arn: string }; SqsParameters?: { MessageGroupId: string } }[];
}

interface PutEventsEntry {
  EventBusName?: string;
  Source?: string;
  DetailType?: string;
  Detail?: string;
  Resources?: string[];
  Time?: number;
}

export type RecordedEvent = EventBridgeEvent<string, Record<string, unknown>> & { bus: string };

const busName = (nameOrArn = 'default') => nameOrArn.replace(/.*:event-bus\//, '');

const entrySize = ({ Source, DetailType, Detail, Resources = [], Time }: PutEventsEntry) =>
  Buffer.byteLength([Source, DetailType, Detail, ...Resources].join('')) + (Time ? 14 : 0);

function parseDetail(text: string): RecordedEvent['detail'] | undefined {
  try {
    return text.trimStart().startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The template's buses and the default one, with rules that lead to queues. */
export function createEventBridge({ stack, iam, clock, meter, log }: Cloud, queues: LocalQueues) {
  const events: RecordedEvent[] = [];
  const rules = stack.all<RuleProps>('AWS::Events::Rule').map(({ name, arn, props }) => ({
    name,
    arn,
    bus: busName(props.EventBusName),
    matches: compilePattern(props.EventPattern),
    targets: (props.Targets ?? []).map(({ Arn, DeadLetterConfig, SqsParameters }) => ({
      group: SqsParameters?.MessageGroupId,
      inOrder: [Arn, ...(DeadLetterConfig ? [DeadLetterConfig.Arn] : [])].map(queues.byArn),
    })),
  }));

  function route(
    { EventBusName, Source = '', DetailType = '', Detail, Resources = [], Time }: PutEventsEntry,
    detail: object,
  ) {
    const envelope = {
      version: '0',
      id: randomUUID(),
      'detail-type': DetailType,
      source: Source,
      account: ACCOUNT,
      time: new Date(Time ? Time * 1000 : clock.now()).toISOString().replace(/\.\d+/, ''),
      region: REGION,
      resources: Resources,
    };
    const event = { ...envelope, detail, bus: busName(EventBusName) } as RecordedEvent;
    remember(events, event);
    // The detail travels as it was written: parsing would round its long numbers.
    const body = `${JSON.stringify(envelope).slice(0, -1)},"detail":${Detail}}`;
    for (const rule of rules.filter(({ bus, matches }) => bus === event.bus && matches(event))) {
      const need = { action: 'sqs:SendMessage', context: { 'aws:SourceArn': rule.arn } };
      for (const { group, inOrder } of rule.targets) {
        const open = inOrder.find((queue) => {
          const reason = iam.refusal('events.amazonaws.com', { ...need, resource: queue.arn });
          if (reason) log({ function: rule.name, level: 'error', text: reason });
          return !reason;
        });
        open?.send({ body, group });
        if (open) queues.bill('SendMessage', [{ body, group }]);
      }
    }
    return event.id;
  }

  function put(entry: PutEventsEntry) {
    const refuse = (ErrorCode: string, ErrorMessage: string) => ({ ErrorCode, ErrorMessage });
    const missing = (['Source', 'DetailType', 'Detail'] as const).find((name) => !entry[name]);
    if (missing) return refuse('InvalidArgument', `Parameter ${missing} is not valid. Reason: it is required.`);
    if (entry.Source?.startsWith('aws.'))
      return refuse('NotAuthorizedForSourceException', 'Not authorized for source.');
    const detail = parseDetail(entry.Detail ?? '');
    if (!detail) return refuse('MalformedDetail', 'Detail is malformed.');
    meter.eventbridge.events++;
    meter.eventbridge.billedEvents += chunks(entrySize(entry), 64);
    return { EventId: route(entry, detail) };
  }

  function putEvents(entries: PutEventsEntry[]) {
    const invalid = (message: string) => new AwsError('ValidationException', message);
    if (entries.length < 1 || entries.length > 10) throw invalid('Entries must have 1 to 10 members');
    if (entries.some(({ DetailType = '' }) => DetailType.length > 128)) throw invalid('DetailType is over 128 long');
    if (entries.reduce((sum, entry) => sum + entrySize(entry), 0) >= 2 ** 20) {
      throw invalid('Total size of the entries in the request is over the limit.');
    }
    const Entries = entries.map(put);
    return awsJson({ Entries, FailedEntryCount: Entries.filter((each) => 'ErrorCode' in each).length });
  }

  const service: Service = (request) => {
    const { action, input } = readJsonCall<{ Entries?: PutEventsEntry[] }>(request);
    if (action !== 'PutEvents') throw notImplemented(`events:${action}`);
    const { Entries = [] } = input;
    const needs = Entries.map(({ EventBusName, Source = '', DetailType = '' }) => ({
      action: 'events:PutEvents',
      resource: arn('events', `event-bus/${busName(EventBusName)}`),
      context: { 'events:source': Source, 'events:detail-type': DetailType },
    }));
    return { action, input, needs, run: () => putEvents(Entries) };
  };

  return {
    service,
    events,
    /** An event from AWS itself: free, and on the default bus. */
    putServiceEvent: ({ source, detailType, detail }: { source: string; detailType: string; detail: unknown }) =>
      route({ Source: source, DetailType: detailType, Detail: JSON.stringify(detail) }, detail as object),
  };
}
