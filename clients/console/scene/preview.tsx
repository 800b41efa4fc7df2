import type { ComponentChildren } from 'preact';
import type { PreviewRequest, Preview as Rendered } from '../../../lambdas/contract/operations.ts';
import { ALL_TENANTS, type Channel } from '../../../lambdas/contract/vocabulary.ts';
import { ApiRefusal } from '../api.ts';
import { callExactly } from '../editing/exact-json.ts';
import { useLoad } from '../loading.ts';
import { Badge } from '../parts/badge.tsx';
import type { Bound } from '../parts/fields.tsx';
import { Card } from '../parts/layout.tsx';
import { Empty, Fault, Loaded } from '../parts/states.tsx';
import { findUser } from '../parts/user-dialog.tsx';
import { session } from '../session.ts';
import { t } from '../words/translate.ts';
import { type Draft, readExample, schemaOf } from './draft.ts';
import { Message, Warnings } from './message.tsx';
import { sceneToPreview } from './preview-scene.ts';
import { sampleDataOf } from './sample-data.ts';
import { UserField } from './user-field.tsx';

interface PreviewProps {
  draft: Draft;
  channel: Channel;
  /** The empty locale stands for the default templates. */
  locale?: string;
  /** Whose locale, zone and attributes to use. */
  user?: Bound<string>;
  /** Not saved yet, and used in place of the saved ones. */
  parts?: Pick<PreviewRequest, 'layouts' | 'partials'>;
  hint?: string;
  children?: ComponentChildren;
}

export function Preview({ draft, channel, locale = '', user, parts, hint, children }: PreviewProps) {
  const userId = user?.value.trim() || undefined;
  const scene = sceneToPreview(draft, channel, userId ? undefined : locale);
  const data = sampleDataOf(draft);

  async function render() {
    if (!scene) return null;
    const recipient = userId ? await findUser(userId) : undefined;
    if (userId && !recipient) throw new Error(t('There is no such user.'));
    const { channels } = await callExactly<Rendered>('POST', '/v1/scenes/preview', {
      ...parts,
      scene: { ...scene, schema: schemaOf(draft) },
      data: readExample(data),
      bizId: '[bizId]',
      ...(userId ? { user: userId } : { locale: locale || scene.locale }),
    });
    const { error, ...result } = channels[channel] ?? {};
    if (error) throw new ApiRefusal(422, error);
    return { ...result, channel, recipient };
  }
  const {
    data: last,
    error,
    reload,
  } = useLoad(render, [scene, locale, data, draft.schema, userId, parts], { typing: true });
  const shown = scene && last?.channel === channel ? last : undefined;
  const current = error ? undefined : shown;
  const used = current?.locale ? t('{locale} translation', { locale: current.locale }) : t('Default templates');
  const { locale: spoken = t('No locale'), timezone = t('No time zone') } = current?.recipient ?? {};

  return (
    <Card
      title={t('Preview')}
      hint={hint}
      actions={current && Object.keys(draft.locales).length > 0 && <Badge tone="info">{used}</Badge>}
    >
      {children}
      {user && session?.tenant !== ALL_TENANTS && (
        <div class="preview-as">
          <UserField
            label={t('Preview as')}
            placeholder={t("A user's id")}
            hint={current?.recipient && `${spoken} · ${timezone}`}
            {...user}
          />
        </div>
      )}
      <div class="stage">
        {!scene && (
          <Empty
            icon="layers"
            title={t('Nothing to show yet')}
            hint={t('The preview follows the template as you type.')}
          />
        )}
        {scene && error && (
          <Fault error={error} retry={error instanceof ApiRefusal && error.status >= 429 ? reload : undefined} />
        )}
        {scene && !shown && !error && <Loaded from={{ reload }}>{() => null}</Loaded>}
        {current && <Warnings {...current} />}
        {/* The last good preview stays under an error, so the page does not jump at each half-typed tag. */}
        {shown && (
          <div class="rendered" inert={Boolean(error)}>
            <Message {...shown} />
          </div>
        )}
      </div>
    </Card>
  );
}
