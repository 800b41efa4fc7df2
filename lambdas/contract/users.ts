import * as z from 'zod';
import type { AddressField } from '../channels/descriptor.ts';
import type { Addresses, PushDevice, RegisteredAddress } from './addresses.ts';
import { ADDRESS_FIELDS } from './addresses.ts';
import { locale, number, paging, slug, text, timestamp, timezone, userId } from './fields.ts';
import { Preferences } from './preferences.ts';
import { MAX_DEVICES } from './vocabulary.ts';

const token = text(1024).min(1);
export const Device = z.strictObject({ token, provider: slug.optional() });

const devices = z.array(z.union([token.transform((value): PushDevice => ({ token: value })), Device])).max(MAX_DEVICES);
const digits = z.int().transform(String);

function addressChange(address: AddressField) {
  if (address.type === 'devices') return devices.nullish();
  return (address.takesDigits ? z.union([text(address.max), digits]) : text(address.max)).nullish();
}
const addressView = ({ type }: AddressField) => (type === 'devices' ? z.array(Device) : z.string().optional());

type AddressInput<A> = A extends { takesDigits: true } ? string | number : string;
type AddressChanges = {
  [A in RegisteredAddress as A['field']]: z.ZodOptional<
    z.ZodNullable<A['type'] extends 'devices' ? typeof devices : z.ZodType<string, AddressInput<A>>>
  >;
};
type AddressViews = {
  [A in RegisteredAddress as A['field']]: A['type'] extends 'devices'
    ? z.ZodArray<typeof Device>
    : z.ZodOptional<z.ZodString>;
};

const addressShape = <Shape>(schemaOf: (address: AddressField) => z.ZodType) =>
  Object.fromEntries(ADDRESS_FIELDS.map((address) => [address.field, schemaOf(address)])) as Shape;

/** A user with no devices is shown with an empty list of them. */
export const addressViews = (addresses: Addresses) =>
  Object.fromEntries(
    ADDRESS_FIELDS.map(({ field, type }) => [field, addresses[field] ?? (type === 'devices' ? [] : undefined)]),
  ) as z.input<z.ZodObject<AddressViews>>;

const scalar = z.union([text(512), number, z.boolean()]);
export const attributeValue = z.union([scalar, z.array(scalar).max(100)], {
  error: 'must be text of up to 512 characters, a number, a boolean, or a list of up to 100 of those',
});
export type Attributes = Record<string, z.output<typeof attributeValue>>;

/** A field that is left out keeps its value, and `null` clears it. */
export const UserChange = z.strictObject({
  id: userId,
  ...addressShape<AddressChanges>(addressChange),
  locale: locale.nullish(),
  timezone: timezone.nullish(),
  attributes: z.record(text(64).min(1), attributeValue.nullable()).optional(),
  active: z.boolean().optional(),
});
export type UserChange = z.output<typeof UserChange>;

const batchOf = <T extends z.ZodType>(user: T) => z.strictObject({ users: z.array(user).min(1).max(1000) });
export const UserBatch = batchOf(UserChange);
/** Leaves each user to be checked alone, so that one user's fault stops no other. */
export const uncheckedUserBatch = batchOf(z.unknown());
export const UserBatchResult = z.object({
  saved: z.int(),
  rejected: z.array(
    z.object({ index: z.int(), id: z.string().describe('Empty if the id is at fault.'), reason: z.string() }),
  ),
});

/** The result of `wx.requestSubscribeMessage`, by template id. */
export const Consents = z.strictObject({
  templates: z
    .record(text(128).min(1), z.enum(['accept', 'acceptWithAudio', 'acceptWithAlert', 'reject', 'ban', 'filter']))
    .refine((value) => Object.keys(value).length <= 20, 'must name at most 20 templates'),
});

export const UserView = z.object({
  id: z.string(),
  active: z.boolean(),
  ...addressShape<AddressViews>(addressView),
  locale: z.string().optional(),
  timezone: z.string().optional(),
  attributes: z.record(z.string(), attributeValue),
  preferences: Preferences,
  createdAt: timestamp,
  lastSeenAt: timestamp.optional(),
});

/** `GET /v1/users` */
export const UserQuery = z
  .strictObject({
    ...paging,
    id: userId.optional(),
    email: text(400).min(1).optional().describe('In any case, with or without a name.'),
    phone: text(64).min(1).optional().describe("With a country code, or as it is dialled in the tenant's region."),
  })
  .refine(({ id, email, phone }) => [id, email, phone].filter(Boolean).length < 2, {
    path: ['query'],
    error: 'takes only one of id, email and phone',
  });
