import * as z from 'zod';
import type { ChannelDescriptor, TemplateField } from '../channels/descriptor.ts';
import { text } from './fields.ts';
import { CONTENT_TYPES, DESCRIPTORS, type Registered } from './vocabulary.ts';

type FieldValue<Field> = Field extends { max: 'map' }
  ? Record<string, string>
  : Field extends { copies: true }
    ? string | string[]
    : string;
type TemplateOf<Fields> = { [Name in keyof Fields]?: FieldValue<Fields[Name]> } & {
  [Name in keyof Fields as Fields[Name] extends { required: true } ? Name : never]: FieldValue<Fields[Name]>;
};

/** Each outside channel's template. Rendering one gives the same shape. */
export type OutsideTemplates = { [D in Registered as D['name']]: TemplateOf<D['template']> };

const line = text(2000);
const variables = z
  .record(text(64).min(1), line)
  .refine((value) => Object.keys(value).length <= 30, 'must have at most 30 entries');

const MAX_COPIES = 10;
const addressList = z.union([line, z.array(line).max(MAX_COPIES)], {
  error: `must be text of up to 2000 characters, or a list of up to ${MAX_COPIES} such texts`,
});

function fieldSchema({ max, required, nonEmpty, copies }: TemplateField) {
  if (copies) return addressList.optional();
  const schema = max === 'map' ? variables : required || nonEmpty ? text(max).min(1) : text(max);
  return required ? schema : schema.optional();
}

function templateSchema({ template, needs }: ChannelDescriptor) {
  const fields = Object.entries(template).map(([name, field]) => [name, fieldSchema(field)] as const);
  const schema = z.strictObject(Object.fromEntries(fields));
  if (!needs) return schema;
  return schema.refine((given) => needs.oneOf.some((names) => names.every((name) => given[name])), needs.message);
}

const outside = Object.fromEntries(DESCRIPTORS.map((channel) => [channel.name, templateSchema(channel).optional()]));

export const Templates = z.strictObject({
  in_app: z
    .strictObject({
      title: line.min(1),
      body: text(20_000).default(''),
      contentType: z.enum(CONTENT_TYPES).optional(),
      link: line.optional(),
      actions: z
        .array(z.strictObject({ label: line.min(1), link: line.min(1) }))
        .max(3)
        .optional(),
    })
    .optional(),
  ...(outside as unknown as {
    [C in keyof OutsideTemplates]: z.ZodOptional<z.ZodType<OutsideTemplates[C], OutsideTemplates[C]>>;
  }),
});
export type Templates = z.output<typeof Templates>;
