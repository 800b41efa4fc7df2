// Layouts and partials, which scenes share. Together they are called parts.
import * as z from 'zod';
import { text, timestamp } from './fields.ts';

export const DEFAULT_LAYOUT = 'default';

export const Layout = z.strictObject({
  html: text(100_000).min(1).describe('`{{ content }}` marks where the email goes.'),
  text: text(10_000).optional().describe('The same for the text part. Left out, that is made from the HTML.'),
});
export type Layout = z.output<typeof Layout>;

export const PartialTemplate = z.strictObject({ source: text(50_000) });
export type PartialTemplate = z.output<typeof PartialTemplate>;

export const PartSummary = z.object({
  name: z.string(),
  version: z.string(),
  shared: z.boolean().describe("The operator's or the built-in one, which this tenant has not overridden."),
  builtIn: z.boolean(),
  updatedAt: timestamp.optional(),
});
export const LayoutView = PartSummary.extend(Layout.shape);
export const PartialView = PartSummary.extend(PartialTemplate.shape);

export const CheckedScenes = z.object({
  scenes: z
    .array(z.object({ tenant: z.string(), code: z.string(), newVariables: z.array(z.string()) }))
    .describe('The first 100 of the scenes that use it. Each was rendered with it.'),
  complete: z.boolean().describe("False if there was no time to try every tenant's scenes."),
});
export const SavedLayout = LayoutView.extend(CheckedScenes.shape);
export const SavedPartial = PartialView.extend(CheckedScenes.shape);
