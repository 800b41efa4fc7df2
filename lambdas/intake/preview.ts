import { adapterOf } from '../channels/adapters.ts';
import type { ChannelPreview, Preview, PreviewRequest } from '../contract/operations.ts';
import { CHANNELS, type Channel, isOutsideChannel } from '../contract/vocabulary.ts';
import { prepareContent } from '../delivery/prepare-message.ts';
import type { Tenant } from '../directory/tenants.ts';
import { findUser, unknownUser } from '../directory/users.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { type Compose, eventComposer, type TemplateUser } from '../scenes/compose.ts';
import { requireJson } from './content.ts';

/** Renders each of a scene's templates as a send would, and stores nothing. */
export async function previewScene(main: Table, tenant: Tenant, request: PreviewRequest): Promise<Preview> {
  const { scene, bizId } = request;
  const user = request.user === undefined ? undefined : await findUser(main, tenant.id, request.user);
  if (request.user !== undefined && !user) throw unknownUser('user', request.user);
  const recipient = { id: 'preview', ...user, locale: request.locale ?? user?.locale };
  const data = JSON.stringify(request.data ?? {});
  const unsubscribeUrl = scene.lane === 'marketing' ? 'https://example.com/unsubscribe' : '';
  const compose = eventComposer(scene, tenant, data, { bizId, unsubscribeUrl });

  const channels: Preview['channels'] = {};
  for (const channel of CHANNELS.filter((each) => scene.templates[each])) {
    const result = await orProblem(() => previewChannel(compose, channel, recipient));
    channels[channel] = result instanceof Problem ? { error: { code: result.code, detail: result.message } } : result;
  }
  return { channels };
}

async function previewChannel(compose: Compose, channel: Channel, recipient: TemplateUser): Promise<ChannelPreview> {
  if (isOutsideChannel(channel)) {
    const content = await prepareContent(channel, compose(channel, recipient));
    return { content, ...(await adapterOf(channel)).preview?.(content) };
  }
  const content = compose(channel, recipient);
  if (content.contentType === 'json') requireJson(content.body);
  return { content };
}
