// Fields of a scene that cannot go together.
import type { Templates } from './templates.ts';
import { DESCRIPTORS, fieldsWith, type Lane } from './vocabulary.ts';

interface TemplateHolder {
  templates: Templates;
  locales?: Record<string, Templates>;
}

/** Where a scene's templates, translations included, fill a field that has this trait. */
function placesWith({ templates, locales = {} }: TemplateHolder, trait: 'copies') {
  const sets = [
    { path: ['templates'], set: templates },
    ...Object.entries(locales).map(([tag, set]) => ({ path: ['locales', tag], set })),
  ];
  return DESCRIPTORS.flatMap(({ name: channel }) =>
    fieldsWith(channel, trait).flatMap((field) =>
      sets
        .filter(({ set }) => Object(set[channel])[field]?.length)
        .map(({ path }) => ({ channel, path: [...path, channel, field] })),
    ),
  );
}

export function conflictsIn(scene: TemplateHolder & { lane: Lane; digest?: object; secrets?: string[] }) {
  const message = "cannot be used in marketing, where a copy would hold the recipient's own unsubscribe link";
  const conflicts =
    scene.lane === 'marketing' ? placesWith(scene, 'copies').map(({ path }) => ({ path, message })) : [];
  if (scene.digest && scene.secrets?.length)
    conflicts.push({ path: ['secrets'], message: 'cannot be used with digest, which keeps its events' });
  return conflicts;
}
