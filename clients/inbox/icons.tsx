const ICONS = {
  bell: 'M6 10a6 6 0 0 1 12 0c0 5 2 7 2 7H4s2-2 2-7m4 10a3 3 0 0 0 4 0',
  markAllRead: 'm2 13 4 4L16 7m-4 9 1 1 9-10',
  markRead: 'm5 13 4 4L19 7',
  markUnread: 'M8 12a4 4 0 0 1 8 0 4 4 0 0 1-8 0',
  archive: 'M3 5h18v4H3zm2 4v10h14V9m-9 4h4',
  unarchive: 'M3 5h18v4H3zm2 4v10h14V9m-9 6 2-2 2 2',
  snooze: 'M4 12a8 8 0 0 1 16 0 8 8 0 0 1-16 0m8-4v4l3 2',
  unsnooze: 'm9 6-4 4 4 4m-4-4h10a4 4 0 0 1 0 8h-3',
  remove: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  preferences: 'M4 8h16M4 16h16M9 5v6m6 2v6',
  close: 'm6 6 12 12M6 18 18 6',
  back: 'm14 6-6 6 6 6',
};
export type InboxIconName = keyof typeof ICONS;

export const Icon = ({ name }: { name: InboxIconName }) => (
  <svg viewBox="0 0 24 24" aria-hidden="true">
    <path d={ICONS[name]} />
  </svg>
);
