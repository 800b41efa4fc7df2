import { shownIn } from '../announcements/wording.ts';
import type { Wording } from '../contract/announcements.ts';
import type { NewNotice } from '../contract/notices.ts';
import { SceneDefinition } from '../contract/scenes.ts';
import type { Templates } from '../contract/templates.ts';
import { DESCRIPTORS, NOTICE_SCENE } from '../contract/vocabulary.ts';
import type { Tenant } from '../directory/tenants.ts';
import { check, orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { type Scene, storeVersion } from '../scenes/catalog.ts';
import { composer } from '../scenes/compose.ts';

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
  const scene = await storeVersion(main, tenant.id, NOTICE_SCENE, definition);
  const compose = composer(scene, tenant, JSON.stringify(templateData(notice)));
  for (const channel of Object.keys(notice.templates ?? {}) as (keyof Templates)[]) {
    const result = await orProblem(() => compose(channel, { id: 'user' }));
    // A recipient's own attributes are not known yet.
    if (result instanceof Problem && !result.message.startsWith('data.user')) throw result;
  }
  return scene;
}
