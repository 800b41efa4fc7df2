import * as z from 'zod';
import { chainsOf } from './chains.ts';
import { category, jsonObject, locale, slug, text, timeOfDay, timestamp } from './fields.ts';
import { MAX_DATA_BYTES } from './messages.ts';
import { conflictsIn } from './scene-rules.ts';
import { Templates } from './templates.ts';
import { CHANNELS, LANES, OUTSIDE_CHANNELS, PRIORITIES } from './vocabulary.ts';

const WEEK = 7 * 86_400;
const ChannelOptions = z.strictObject({
  channel: z.enum(OUTSIDE_CHANNELS),
  afterSeconds: z.int().min(1).max(WEEK).optional().describe('Wait this long once its turn has come.'),
  ifUnread: z.boolean().optional().describe('Send only if the inbox item is still unread.'),
  receiptSeconds: z.int().min(1).max(WEEK).optional().describe('Move the chain on if no receipt comes in this time.'),
  optIn: z.boolean().optional().describe('Send only to users who switched this channel on.'),
});

const A_CHANNEL = `must be one of ${CHANNELS.join(', ')}, or an object with a channel`;
const entry = z.union([z.enum(CHANNELS), ChannelOptions], { error: A_CHANNEL });
const Channels = z
  .array(z.union([entry, z.array(entry).min(1).max(CHANNELS.length)], { error: `${A_CHANNEL}, or a list of those` }))
  .min(1)
  .max(CHANNELS.length);

export type Channels = z.output<typeof Channels>;

const dataPath = text(200).regex(/^[^.]+(\.[^.]+)*$/, 'must be a path in the data, such as merchant.staff');

export const SceneDefinition = z
  .strictObject({
    lane: z.enum(LANES),
    category: category.default('general'),
    critical: z.boolean().optional().describe('Ignores preferences, quiet hours and the default user limit.'),
    priority: z.enum(PRIORITIES).optional(),
    channels: Channels.default(['in_app']),
    templates: Templates,
    locale: locale.optional().describe("The language of `templates`. By default, the tenant's."),
    locales: z
      .record(locale, Templates)
      .refine((value) => Object.keys(value).length <= 40, 'must have at most 40 entries')
      .optional(),
    example: jsonObject(MAX_DATA_BYTES).optional().describe('Sample data, which saving and previews render.'),
    schema: jsonObject(MAX_DATA_BYTES, 40).optional().describe('A JSON Schema that the data of each message must fit.'),
    trigger: z
      .strictObject({
        event: slug.optional().describe('Another event that starts this scene.'),
        to: dataPath.optional().describe("Where the event's data names the recipients."),
        tenant: dataPath.optional().describe("Where it names the recipients' tenant, if that is another."),
      })
      .optional(),
    cancels: z.array(slug).max(10).optional().describe('Scenes to cancel for the same business key.'),
    digest: z
      .strictObject({
        windowSeconds: z.int().min(1).max(WEEK).optional(),
        dailyAt: timeOfDay.optional(),
        key: dataPath.optional(),
      })
      .refine((d) => (d.windowSeconds === undefined) !== (d.dailyAt === undefined), 'needs windowSeconds or dailyAt')
      .optional(),
    userLimit: z
      .union([z.int().min(1).max(300), z.literal(false)], { error: 'must be a number from 1 to 300, or false' })
      .optional()
      .describe('Notifications a minute per user on outside channels, or false for no limit.'),
    secrets: z.array(dataPath).max(10).optional().describe('Paths in the data that are kept only until it is sent.'),
    retries: z.int().min(0).max(10).optional(),
  })
  .superRefine(({ channels, templates }, context) => {
    const routes = chainsOf(channels).flat();
    const names = routes.map(({ channel }) => channel);
    const refuse = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
    for (const [index, name] of names.entries()) {
      if (names.indexOf(name) !== index) refuse(['channels'], `names ${name} twice`);
      else if (!templates[name]) refuse(['templates', name], `is required, because channels names ${name}`);
    }
    if (routes.some(({ ifUnread }) => ifUnread) && !names.includes('in_app')) {
      refuse(['channels'], 'needs in_app for ifUnread to have anything to read');
    }
  })
  .superRefine((scene, context) => {
    for (const conflict of conflictsIn(scene)) context.addIssue({ code: 'custom', ...conflict });
  });
export type SceneDefinition = z.output<typeof SceneDefinition>;

export const SceneSummary = z.object({
  code: z.string(),
  version: z.string(),
  lane: z.enum(LANES),
  category: z.string(),
  channels: z.array(z.enum(CHANNELS)),
  shared: z.boolean().describe("The operator's scene, which this tenant has not overridden."),
  updatedAt: timestamp,
});

export const SceneView = z.looseObject({
  ...SceneSummary.omit({ channels: true }).shape,
  channels: Channels,
  templates: z.record(z.string(), z.unknown()),
});

export const SavedScene = SceneView.extend({
  newVariables: z
    .array(z.string())
    .describe('What it needs that the version before it did not. Senders must give these.'),
});

export const SceneVersion = z.object({
  version: z.string(),
  at: timestamp,
  actor: z.string().describe('`operator`, the id of an API key, or `unknown`.'),
});

export const RestoreRequest = z.strictObject({ version: text(64).min(1) });

export const SceneDiff = z.object({ from: z.string(), to: z.string(), diff: z.string().describe('A unified diff.') });

export const SceneVariables = z.object({
  items: z.array(
    z.object({
      path: z.string().describe('Such as `order.items[].price`.'),
      required: z.boolean().describe('False if a default or a condition covers its absence.'),
    }),
  ),
});
