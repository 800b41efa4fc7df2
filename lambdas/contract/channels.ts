import * as z from 'zod';
import { jsonObject, paging, slug, text, timestamp, userId } from './fields.ts';
import { LANES, OUTSIDE_CHANNELS } from './vocabulary.ts';

export const outsideChannel = z.enum(OUTSIDE_CHANNELS);

const perMinute = z.int().min(1).max(1_000_000);

export const Quota = z.strictObject({ perMinute });

export const AccountList = z.strictObject({
  accounts: z
    .array(
      z.strictObject({
        id: slug,
        provider: slug,
        settings: jsonObject(4096).default({}),
        secrets: jsonObject(8192).optional().describe('Leave out to keep the stored ones.'),
        perMinute: perMinute.optional(),
      }),
    )
    .max(5)
    .refine((list) => new Set(list.map(({ id }) => id)).size === list.length, 'must not repeat an id')
    .describe('In failover order.'),
});
export type AccountList = z.output<typeof AccountList>;

const AccountHealth = z.object({
  id: z.string(),
  provider: z.string(),
  perMinute: z.int(),
  health: z.enum(['up', 'down']),
  dailyQuota: z
    .object({
      limit: z.int().describe('For any 24 hours, and for the whole AWS account.'),
      sent: z.int().optional().describe('By all tenants, so only the operator sees it.'),
      waiting: z.array(z.enum(LANES)).describe('The lanes that leave the rest to more urgent ones.'),
      readAt: timestamp,
    })
    .optional()
    .describe('As the provider last gave it. It is read when a message is sent.'),
});

export const AccountsView = z.object({
  shared: z.boolean().describe("The operator's accounts, which this tenant has not overridden."),
  accounts: z.array(
    AccountHealth.extend({ settings: z.record(z.string(), z.unknown()).optional(), receiptUrl: z.string().optional() }),
  ),
});

/** `GET /v1/channels` */
export const ChannelHealth = z.object({
  items: z.array(AccountsView.extend({ channel: outsideChannel, accounts: z.array(AccountHealth) })),
});

export const ProviderView = z.object({
  name: z.string(),
  channel: outsideChannel,
  perMinute: z.int(),
  settings: z.unknown().describe('A JSON Schema.'),
  secrets: z.unknown().describe('A JSON Schema.'),
});

const reason = z.enum(['manual', 'complaint', 'unsubscribed', 'dead_address', 'no_consent']);
export type SuppressionReason = z.output<typeof reason>;
const scope = z.enum(['all', 'marketing']).describe('Every lane, or the marketing lane alone.');
export type SuppressionScope = z.output<typeof scope>;

const onChannel = z.strictObject({ channel: outsideChannel, address: text(1024).min(1) });
export const SuppressionRequest = onChannel.extend({ scope: scope.default('all') });
export const Address = onChannel.extend({ reason: reason.optional().describe('Leave out to lift every cause.') });

/** `GET /v1/suppressions` */
export const SuppressionQuery = onChannel
  .partial()
  .extend({ ...paging, user: userId.optional() })
  .refine(({ channel, address, user }) => !channel === !address && !(user && address), {
    path: ['query'],
    error: 'takes either user, or both channel and address',
  });

const Cause = z.object({ reason, scope, createdAt: timestamp });
export const Suppression = z.object({
  channel: outsideChannel,
  address: z.string().optional().describe('Absent once its user has been erased.'),
  shared: z.literal(true).optional().describe('The operator holds it, for the accounts that tenants share.'),
  ...Cause.shape,
  causes: z
    .array(Cause.extend({ group: z.string().optional().describe("The provider's unsubscribe group.") }))
    .describe('All that are in force, widest first. The fields beside this list repeat its first entry.'),
});
