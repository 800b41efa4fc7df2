import { adapterOf } from '../channels/adapters.ts';
import { composer, hasUnsubscribeLink, SAMPLE_UNSUBSCRIBE_URL } from '../channels/compose.ts';
import type { ChannelPreview, Preview, PreviewRequest } from '../contract/operations.ts';
import { CHANNELS, type Channel, isOutsideChannel } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import { findUser, unknownUser } from '../directory/users.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { checkData } from '../scenes/check-data.ts';
import { eventData } from '../scenes/digest-data.ts';
import { templateIn } from '../scenes/fields.ts';
import { currentParts, draftsOf, partsUsedBy } from '../scenes/parts.ts';
import { translationFor } from '../scenes/rendering.ts';
import { checkSources } from './check-scene.ts';
import { requireJson } from './content.ts';

/** Renders each of a scene's templates as a send would, and stores nothing. */
export async function previewScene(main: Table, settings: Settings, request: PreviewRequest): Promise<Preview> {
  const { scene, bizId } = request;
  const user = request.user === undefined ? undefined : await findUser(main, settings.tenant.id, request.user);
  if (request.user !== undefined && !user) throw unknownUser('user', request.user);
  const recipient = { id: 'preview', ...user, locale: request.locale ?? user?.locale };
  const data = JSON.stringify(request.data ?? scene.example ?? {});
  const drafts = draftsOf(request);

  /** Looks at this channel's template alone, so that a fault in another leaves it to be seen. */
  async function previewChannel(channel: Channel, locale: string | undefined): Promise<ChannelPreview> {
    const template = { [channel]: templateIn(scene, channel, locale) };
    const alone = locale ? { templates: {}, locales: { [locale]: template } } : { templates: template };
    checkSources(alone);
    const parts = await currentParts(main, settings, partsUsedBy(alone), drafts);
    await checkData(scene, data);
    const compose = composer({ settings, scene: { ...scene, parts } }, eventData(scene, data, { bizId }), { bizId });
    if (!isOutsideChannel(channel)) {
      const content = await compose(channel, recipient);
      if (content.contentType === 'json') requireJson(content.body);
      return { content };
    }
    const content = await compose(channel, recipient);
    const unsubscribeUrl = hasUnsubscribeLink(scene, channel) ? SAMPLE_UNSUBSCRIBE_URL : undefined;
    return { content, ...(await adapterOf(channel)).preview?.(content, { settings, unsubscribeUrl }) };
  }

  const channels: Preview['channels'] = {};
  for (const channel of CHANNELS.filter((each) => scene.templates[each])) {
    const { locale } = translationFor({ settings, scene }, channel, recipient);
    const result = await orProblem(() => previewChannel(channel, locale));
    const shown = result instanceof Problem ? { error: { code: result.code, detail: result.message } } : result;
    channels[channel] = { ...shown, locale };
  }
  return { channels };
}
