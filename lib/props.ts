import { Token } from 'aws-cdk-lib';
import type { ICertificate } from 'aws-cdk-lib/aws-certificatemanager';
import type { IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { IHostedZone } from 'aws-cdk-lib/aws-route53';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import * as z from 'zod';
import { OWN_SOURCE } from '../lambdas/contract/functions.ts';
import { type Lane, OUTSIDE_CHANNELS, type OutsideChannel } from '../lambdas/contract/vocabulary.ts';

export interface BelfryProps {
  /**
   * An existing bus to take events from and put status events on. It needs `sources`.
   * @default a bus of Belfry's own
   */
  bus?: IEventBus;
  /**
   * The event sources that are meant for Belfry, each whole or as a prefix that ends in `*`. Of their events,
   * those with a `tenant` in the detail are taken.
   * @default every event on Belfry's own bus
   */
  sources?: string[];
  /**
   * The outside channels to deploy. A delivery on any other is skipped as `channel_off`.
   * @default all four
   */
  channels?: OutsideChannel[];
  /**
   * Whether email may go through Amazon SES. Set it to false in a Region that has no SES.
   * @default true, except in China
   */
  ses?: boolean;
  /**
   * The most function instances that each queue of a lane may use, from 2 to 1,000.
   * @default { transactional: 8, system: 4, marketing: 3 }
   */
  concurrency?: Partial<Record<Lane, number>>;
  /**
   * The pace for a backlog of rows that fall due together, such as timed sends, digests and the end of quiet hours.
   * From 1,000 to 300,000. Raise it only with `concurrency` and the inbox table's capacity.
   * @default 30000
   */
  catchUpPerMinute?: number;
  /**
   * How long a notification stays in the inbox, and its key keeps duplicates out.
   * @default 180
   */
  retentionDays?: number;
  /**
   * The origins whose pages may call the HTTP API, such as `https://shop.example.com`.
   * @default ['*'], since every credential is a bearer token and none is a cookie
   */
  allowedOrigins?: string[];
  /**
   * The rate above which a route of either API answers 429. Bursts may reach half of it.
   * @default 2000
   */
  requestsPerSecond?: number;
  /** @default API Gateway's own addresses */
  domain?: DomainProps;
  /**
   * Encrypts the tables, the bucket and the secrets. Its policy must let the account's IAM policies grant its use.
   * @default keys that AWS owns or manages
   */
  encryptionKey?: IKey;
  /**
   * Receives alarms and word of final failures. Its policy must let CloudWatch publish.
   * @default a topic of Belfry's own
   */
  alarmTopic?: ITopic;
  /**
   * Where alarms say that the runbook is.
   * @default 'docs/runbook.md'
   */
  runbookUrl?: string;
  /**
   * Runs the senders in this VPC, so that providers see its NAT gateway's fixed address.
   * @default no VPC
   */
  vpc?: IVpc;
  /** @default the VPC's private subnets that have a way out */
  vpcSubnets?: SubnetSelection;
}

export interface DomainProps {
  /** The HTTP API's host name. */
  name: string;
  /** The WebSocket API's host name. API Gateway cannot serve both kinds under one. */
  socketName?: string;
  /** In the stack's Region, and valid for both names. */
  certificate: ICertificate;
  /** With it, Belfry adds the DNS records. */
  hostedZone?: IHostedZone;
}

const between = (min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.int(error).min(min, error).max(max, error);
};
/** A value that is known only at deploy time cannot be checked. */
const matching = (shape: RegExp, error: string) =>
  z.string(error).refine((value) => Token.isUnresolved(value) || shape.test(value), error);
const construct = <T>(kind: string, field: keyof T & string) =>
  z.custom<T>((value) => field in Object(value), `must be a CDK ${kind}`);

export const matchesSource = (pattern: string, source: string): boolean =>
  pattern.endsWith('*') ? source.startsWith(pattern.slice(0, -1)) : source === pattern;

const hostName = matching(/^([a-z0-9-]+\.)+[a-z0-9-]+$/, 'must be a lower-case host name such as notify.example.com');
const lane = (byDefault: number) => between(2, 1000).default(byDefault);

const Props = z
  .strictObject({
    bus: construct<IEventBus>('event bus', 'eventBusArn').optional(),
    sources: z
      .array(
        matching(/^[^*]{1,256}\*?$/, 'must be a source, or a prefix and one * at the end').refine(
          (pattern) => !matchesSource(pattern, OWN_SOURCE),
          `must not match Belfry's own source, ${OWN_SOURCE}`,
        ),
      )
      .min(1)
      .max(50)
      .optional(),
    channels: z.array(z.enum(OUTSIDE_CHANNELS)).default([...OUTSIDE_CHANNELS]),
    ses: z.boolean().optional(),
    concurrency: z.strictObject({ transactional: lane(8), system: lane(4), marketing: lane(3) }).prefault({}),
    catchUpPerMinute: between(1000, 300_000).default(30_000),
    retentionDays: between(1, 3650).default(180),
    allowedOrigins: z
      .array(
        matching(
          /^(\*|https?:\/\/[a-z0-9.-]+(:\d+)?)$/,
          'must be * or an origin with no path, such as https://example.com',
        ),
      )
      .min(1)
      .default(['*']),
    requestsPerSecond: between(2, 1_000_000).default(2000),
    domain: z
      .strictObject({
        name: hostName,
        socketName: hostName.optional(),
        certificate: construct<ICertificate>('certificate', 'certificateArn'),
        hostedZone: construct<IHostedZone>('hosted zone', 'hostedZoneId').optional(),
      })
      .optional(),
    encryptionKey: construct<IKey>('KMS key', 'keyArn').optional(),
    alarmTopic: construct<ITopic>('SNS topic', 'topicArn').optional(),
    runbookUrl: z.string().min(1).max(500).default('docs/runbook.md'),
    vpc: construct<IVpc>('VPC', 'vpcId').optional(),
    vpcSubnets: z.custom<SubnetSelection>().optional(),
  } satisfies Record<keyof BelfryProps, z.ZodType>)
  .superRefine(({ bus, sources, domain, vpc, vpcSubnets, alarmTopic, encryptionKey }, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    if (bus && !sources) refuse('sources', "is required with bus, or Belfry would take the bus's other events too");
    if (vpcSubnets && !vpc) refuse('vpcSubnets', 'needs vpc');
    if (vpc && !vpcSubnets && !vpc.privateSubnets.length) refuse('vpc', 'needs private subnets with a NAT gateway');
    if (alarmTopic?.fifo) refuse('alarmTopic', 'must not be a FIFO topic, to which alarms cannot publish');
    if (encryptionKey && 'aliasName' in encryptionKey) refuse('encryptionKey', 'must be a key, not an alias');
    if (!domain) return;
    if (domain.name === domain.socketName) refuse('domain.socketName', 'must differ from name');
    const zone = domain.hostedZone?.zoneName;
    for (const name of [domain.name, domain.socketName]) {
      const known = name && zone && !Token.isUnresolved(name) && !Token.isUnresolved(zone);
      if (known && !`.${name}`.endsWith(`.${zone}`)) refuse('domain.hostedZone', `does not hold ${name}`);
    }
  });

/** The props with their defaults. */
export type ResolvedProps = z.output<typeof Props>;

export function readProps(props: BelfryProps): ResolvedProps {
  const { data, error } = Props.safeParse(props);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'props'}: ${message}`);
  throw new Error(`Belfry's props are wrong. ${faults.join('; ')}`);
}
