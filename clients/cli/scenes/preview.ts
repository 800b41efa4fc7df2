import { writeFileSync } from 'node:fs';
import type { ChannelPreview } from '../../../lambdas/contract/operations.ts';
import type { CommandContext } from '../context.ts';
import { EXIT, usage } from '../failure.ts';
import { type FileKind, flatten, type InFolder, readFiles } from './compare.ts';
import { sceneFiles } from './scene-files.ts';

function describe(channel: string, { content, segments, warnings = [], error }: ChannelPreview): string {
  const size = segments
    ? ` (${segments.segments} ${segments.encoding} segment${segments.segments > 1 ? 's' : ''})`
    : '';
  // They come last, since an email's HTML would push them off the screen.
  const notes = warnings.map(({ detail }) => `Warning: ${detail}\n`).join('');
  return `== ${channel}${size}\n${error ? `${error.detail}\n` : flatten(content)}${notes}`;
}

export async function preview(
  { client, print }: CommandContext,
  code: string,
  { dir, html, ...given }: InFolder & { html?: string },
) {
  const drafts = (kind: FileKind) =>
    Object.fromEntries(readFiles(dir, kind).map(({ name, local }) => [name, local as never]));
  const path = sceneFiles.files(dir).get(code);
  const scene = path ? sceneFiles.read(dir, code, path) : sceneFiles.normalized(await client.scenes.get(code));
  const parts = { layouts: drafts('layouts'), partials: drafts('partials') };
  const result = await client.scenes.preview({ scene, ...parts, ...given });
  const channels = Object.entries(result.channels);
  if (channels.some(([, { error }]) => error)) process.exitCode = EXIT.failed;
  print(
    result,
    channels
      .map(([channel, shown]) => describe(channel, shown))
      .join('\n')
      .trimEnd(),
  );
  if (!html) return;
  const page = result.channels.email?.content?.html;
  if (typeof page !== 'string') throw usage(`--html: ${code} gave no HTML email`);
  // The mark tells a browser that a fragment with no head is UTF-8.
  writeFileSync(html, `\ufeff${page}`);
}
