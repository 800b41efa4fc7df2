import type { FunctionComponent } from 'preact';
import type { IconName } from './parts/icon.tsx';
import { lazy } from './parts/lazy.tsx';
import { Announcement, NewAnnouncement } from './views/announcement.tsx';
import { Announcements } from './views/announcements.tsx';
import { AuditLog } from './views/audit-log.tsx';
import { DeadLetters } from './views/dead-letters.tsx';
import { Failures } from './views/failures.tsx';
import { Keys } from './views/keys.tsx';
import { NewNotice } from './views/new-notice.tsx';
import { NewTask } from './views/new-task.tsx';
import { Notice } from './views/notice.tsx';
import { Notices } from './views/notices.tsx';
import { Overview } from './views/overview.tsx';
import { Layouts, Partials } from './views/parts.tsx';
import { Providers } from './views/providers.tsx';
import { RefusedEvents } from './views/refused-events.tsx';
import { Scenes } from './views/scenes.tsx';
import { Search } from './views/search.tsx';
import { Settings } from './views/settings.tsx';
import { Suppressions } from './views/suppressions.tsx';
import { Task } from './views/task.tsx';
import { Tasks } from './views/tasks.tsx';
import { Tenants } from './views/tenants.tsx';
import { Timeline } from './views/timeline.tsx';
import { User } from './views/user.tsx';
import { Users } from './views/users.tsx';
import type { PlainPhrase } from './words/translate.ts';

export interface Section {
  name: PlainPhrase;
  icon: IconName;
  /** At `#/<section>`. */
  index: FunctionComponent;
  /** At `#/<section>/<id>`. */
  item?: FunctionComponent<{ id: string }>;
  /** At `#/<section>?new`. */
  create?: FunctionComponent;
  /** It has something to show for `*`. */
  shared?: true;
  operatorOnly?: true;
  /** Even looking needs the `admin` scope. */
  adminOnly?: true;
  /** The scope that its changes need, if less than `admin`. */
  writes?: 'send';
}

const Scene = lazy(async () => (await import('./views/scene.tsx')).Scene);
const Layout = lazy(async () => (await import('./views/part.tsx')).LayoutEditor);
const PartialTemplate = lazy(async () => (await import('./views/part.tsx')).PartialEditor);

export const GROUPS: [heading: PlainPhrase, sections: Record<string, Section>][] = [
  [
    'Monitor',
    {
      overview: { name: 'Overview', icon: 'chart', index: Overview, shared: true },
      notifications: { name: 'Notifications', icon: 'search', index: Search, item: Timeline, writes: 'send' },
    },
  ],
  [
    'Send',
    {
      scenes: { name: 'Scenes', icon: 'layers', index: Scenes, item: Scene, create: Scene, shared: true },
      layouts: { name: 'Layouts', icon: 'layout', index: Layouts, item: Layout, create: Layout, shared: true },
      partials: {
        name: 'Partials',
        icon: 'braces',
        index: Partials,
        item: PartialTemplate,
        create: PartialTemplate,
        shared: true,
      },
      announcements: {
        name: 'Announcements',
        icon: 'megaphone',
        index: Announcements,
        item: Announcement,
        create: NewAnnouncement,
        writes: 'send',
        shared: true,
      },
      notices: {
        name: 'Notices',
        icon: 'signed',
        index: Notices,
        item: Notice,
        create: NewNotice,
        writes: 'send',
        shared: true,
      },
      tasks: { name: 'Tasks', icon: 'send', index: Tasks, item: Task, create: NewTask, writes: 'send' },
    },
  ],
  [
    'Recover',
    {
      failures: { name: 'Failures', icon: 'alert', index: Failures },
      'refused-events': { name: 'Refused events', icon: 'refused', index: RefusedEvents, shared: true },
      'dead-letters': { name: 'Dead letters', icon: 'tray', index: DeadLetters, shared: true, operatorOnly: true },
    },
  ],
  [
    'Manage',
    {
      users: { name: 'Users', icon: 'user', index: Users, item: User },
      suppressions: { name: 'Suppressions', icon: 'ban', index: Suppressions, shared: true },
      providers: { name: 'Providers', icon: 'plug', index: Providers, adminOnly: true, shared: true },
      keys: { name: 'API keys', icon: 'key', index: Keys, adminOnly: true },
      audit: { name: 'Audit log', icon: 'clock', index: AuditLog, adminOnly: true, shared: true },
      settings: { name: 'Settings', icon: 'sliders', index: Settings, shared: true },
      tenants: { name: 'Tenants', icon: 'building', index: Tenants, shared: true, operatorOnly: true },
    },
  ],
];

export const SECTIONS = new Map(GROUPS.flatMap(([, sections]) => Object.entries(sections)));
