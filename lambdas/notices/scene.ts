import { shownIn } from '../announcements/wording.ts';
import { composer } from '../channels/compose.ts';
import type { Wording } from '../contract/announcements.ts';
import type { NewNotice } from '../contract/notices.ts';
import { SceneDefinition } from '../contract/scenes.ts';
import type { Templates } from '../contract/templates.ts';
import { ALL_TENANTS, DESCRIPTORS, NOTICE_SCENE } from '../contract/vocabulary.ts';
import { loadSettings, type Tenant } from '../directory/tenants.ts';
import { check } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { type Scene, sceneToSend } from '../scenes/catalog.ts';
import { storeVersion } from '../scenes/save-scene.ts';

/** A notice's text reaches these as data, so nothing in it is ever read as a template. */
const PLAIN: Templates = {
  in_app: { title: '{{ title }}', body: '' },
  ...Object.fromEntries(DESCRIPTORS.map(({ name, noticeTemplate }) => [name, noticeTemplate])),
};

/** What the templates of outside channels see. A JSON body is for programs, so people get the title. */
export function templateData(notice: Wording & { deadline?: number }, locale?: string) {
  const { title, body, link = '', contentType } = shownIn(notice, locale);
  return { title, body: (contentType !== 'json' && body) || title, link, deadline: iso(notice.deadline) ?? '' };
}

export async function storeScene(
  main: Table,
  tenant: Tenant,
  notice: NewNotice & { category: string },
): Promise<Scene> {
  const { channels = [], category, critical, priority } = notice;
  const definition = check(SceneDefinition, {
    ...{ lane: 'system', category, critical, priority },
    channels: channels.flat().includes('in_app') ? channels : ['in_app', ...channels],
    templates: { ...PLAIN, ...notice.templates },
  });
  const settings = await loadSettings(main, tenant.id);
  const scene = await sceneToSend(main, settings, await storeVersion(main, tenant.id, NOTICE_SCENE, definition));
  const compose = composer({ settings, scene }, JSON.stringify(templateData(notice)), {
    standIns: tenant.id === ALL_TENANTS ? ['user', 'tenant'] : ['user'],
  });
  for (const channel of Object.keys(notice.templates ?? {}) as (keyof Templates)[])
    await compose(channel, { id: 'user' });
  return scene;
}
