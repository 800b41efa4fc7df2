import * as z from 'zod';
import * as announcements from '../contract/announcements.ts';
import * as audiences from '../contract/audiences.ts';
import * as channels from '../contract/channels.ts';
import * as inbox from '../contract/inbox.ts';
import * as lists from '../contract/lists.ts';
import * as messages from '../contract/messages.ts';
import * as notices from '../contract/notices.ts';
import * as notifications from '../contract/notifications.ts';
import * as operations from '../contract/operations.ts';
import * as parts from '../contract/parts.ts';
import * as preferences from '../contract/preferences.ts';
import * as problems from '../contract/problems.ts';
import * as scenes from '../contract/scenes.ts';
import * as tasks from '../contract/tasks.ts';
import * as templates from '../contract/templates.ts';
import * as tenants from '../contract/tenants.ts';
import * as tokens from '../contract/tokens.ts';
import * as users from '../contract/users.ts';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

/** What these export under a capital letter keeps that name in the document, and so in generated clients. */
const CONTRACT = [
  announcements,
  audiences,
  channels,
  inbox,
  lists,
  messages,
  notices,
  notifications,
  operations,
  parts,
  preferences,
  problems,
  scenes,
  tasks,
  templates,
  tenants,
  tokens,
  users,
];

/** Schemas are described as they are on the wire, before any transform. */
const OPTIONS = {
  io: 'input',
  override({ jsonSchema }: { jsonSchema: JsonSchema }) {
    if (jsonSchema.format) delete jsonSchema.pattern;
    if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  },
} as const;

export const standalone = (schema: z.ZodType): JsonSchema => z.toJSONSchema(schema, OPTIONS);

/** Converts schemas together, so that a named one is written once and referred to from the rest. */
export function components(used: z.ZodType[]) {
  const names = new Map<z.ZodType, string>();
  for (const [name, schema] of Object.entries(Object.assign({}, ...CONTRACT))) {
    if (schema instanceof z.ZodType && /^[A-Z]/.test(name)) names.set(schema, name);
  }
  const pointer = (name: string) => `#/components/schemas/${name}`;
  const registry = z.registry<{ id: string }>();
  for (const [schema, id] of names) registry.add(schema, { id });
  registry.add(z.object({ ...used } as unknown as z.ZodRawShape), { id: 'used' });
  const { used: inline, ...all } = z.toJSONSchema(registry, { ...OPTIONS, uri: pointer }).schemas;

  // A Set visits what is added while it is being walked.
  const reached = new Set<JsonSchema | undefined>([inline]);
  for (const schema of reached) {
    for (const [, name = ''] of JSON.stringify(schema).matchAll(/"\$ref":"#\/components\/schemas\/(\w+)"/g)) {
      reached.add(all[name]);
    }
  }
  const named = Object.entries(all).filter(([, schema]) => reached.has(schema));
  return {
    named: Object.fromEntries(named.map(([name, { $id, $schema, ...schema }]) => [name, schema])),
    of: (schema: z.ZodType) => inline?.properties?.[used.indexOf(schema)],
  };
}
