import * as z from 'zod';
import { instant, locale, tenantId, text, timestamp, timezone } from './fields.ts';
import { OWN_SOURCE } from './functions.ts';

export const SCOPES = ['send', 'read', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

const isFreeSource = (value: string) => value !== OWN_SOURCE && !value.startsWith('aws.');

const webAddress = z
  .url({ protocol: /^https?$/, error: 'must be a full address such as https://example.com' })
  .max(2048);

export const BrandChange = z
  .strictObject({
    logoUrl: webAddress.nullish(),
    color: z
      .string()
      .regex(/^#([\da-f]{3}){1,2}$/i, 'must be a color such as #1a73e8')
      .nullish(),
    url: webAddress.nullish(),
    address: text(500).nullish().describe('The postal address, which marketing email must show.'),
  })
  .describe("A field that is left out keeps its value. `null` clears it, and the operator's then shows.");

const optionalText = z.string().optional();
export const Brand = z.object({ logoUrl: optionalText, color: optionalText, url: optionalText, address: optionalText });
export type Brand = z.output<typeof Brand>;

/** What a tenant may change for itself. */
export const TenantSettings = z.strictObject({
  name: text(200).optional(),
  brand: BrandChange.nullish(),
  region: z
    .string()
    .regex(/^[A-Z]{2}$/, 'must be a country code such as CN or US')
    .optional()
    .describe('Where phone numbers with no country code are.'),
  locale: locale.optional().describe('For users who have none.'),
  timezone: timezone.optional().describe('For users who have none.'),
  statusEvents: z.boolean().optional().describe('Put delivered, failed, read and acknowledged events on the bus.'),
});

export const TenantChange = TenantSettings.extend({
  sources: z
    .array(text(256).min(1).refine(isFreeSource, 'is reserved'))
    .max(20)
    .optional()
    .describe('The EventBridge sources that may send as this tenant. By default, its id.'),
  identities: z
    .array(text(254).min(1))
    .max(20)
    .optional()
    .describe('What it may send as on the AWS account: SES domains or addresses, and "sns" for SMS.'),
});

export const NewTenant = TenantChange.extend({ id: tenantId.refine(isFreeSource, 'is reserved') });

/** A named host over TLS, so that a tenant cannot aim a function at an address or a port. */
export const PublicUrl = z
  .string()
  .max(512)
  .regex(
    /^https:\/\/([a-z\d-]+\.)+[a-z][a-z\d-]+(\/[\w./~%?=&-]*)?$/i,
    'must be an https URL with a host name and no port',
  );

export const Issuer = z.strictObject({
  issuer: PublicUrl.describe("Exactly as in the tokens' `iss`."),
  audience: text(256).min(1).describe("The tokens' `aud`, or their `client_id` if they have none."),
  userClaim: text(64).min(1).default('sub').describe('The claim that holds the user id.'),
});
export type Issuer = z.output<typeof Issuer>;

export const TenantView = z.object({
  id: z.string(),
  oidc: z.object({ issuer: z.string(), audience: z.string(), userClaim: z.string() }).optional(),
  name: z.string().optional(),
  brand: Brand.optional(),
  region: z.string().optional(),
  locale: z.string().optional(),
  timezone: z.string().optional(),
  statusEvents: z.boolean().optional(),
  sources: z.array(z.string()),
  identities: z.array(z.string()),
  createdAt: timestamp,
});

export const NewKey = z.strictObject({
  name: text(64).optional(),
  scopes: z.array(z.enum(SCOPES)).min(1).max(3).default(['admin']).describe('`admin` includes the other two.'),
  expiresAt: instant.optional(),
});

export const KeyView = z.object({
  id: z.string(),
  name: z.string().optional(),
  scopes: z.array(z.enum(SCOPES)),
  createdAt: timestamp,
  expiresAt: timestamp.optional(),
});

export const KeyRotation = z.strictObject({
  graceSeconds: z
    .int()
    .min(0)
    .max(30 * 86_400)
    .default(86_400)
    .describe('How long the old key goes on working.'),
  expiresAt: instant.optional().describe('When the new key ends. By default it lasts as long as the old was made to.'),
});

const auditOutcome = z.enum(['done', 'unknown', 'refused']);
export type AuditOutcome = z.output<typeof auditOutcome>;

export const AuditView = z.object({
  at: timestamp,
  actor: z.string().describe('`operator`, or the id of an API key.'),
  action: z.string(),
  target: z.string().optional(),
  fields: z.array(z.string()),
  createdKey: z.string().optional().describe('The id of the API key that the call makes.'),
  outcome: auditOutcome.describe(
    '`unknown`: the call is running or broke off, and may have taken effect. `refused`: it was, but perhaps only in part.',
  ),
});

export const Throttle = z.strictObject({
  paused: z.boolean().default(false),
  perMinute: z.int().min(1).max(1_000_000).optional(),
});
export type Throttle = z.output<typeof Throttle>;

export const ThrottleView = z.object({
  paused: z.boolean(),
  pausedForAll: z.literal(true).optional().describe("The operator's pause holds this tenant's marketing too."),
  perMinute: z.int().optional(),
  transactionalBehind: z.boolean().describe('Marketing has slowed by itself, because orders are waiting.'),
});
