import { nameFromId } from '../../lambdas/contract/choices.ts';
import type { Named } from '../../lambdas/contract/inbox.ts';
import type { PreferenceWords } from './preferences/words.ts';

const EN = {
  inbox: 'Notifications',
  unreadCount: '# unread',
  all: 'All',
  unread: 'Unread',
  archived: 'Archived',
  snoozed: 'Snoozed',
  show: 'Show',
  markAllRead: 'Mark all as read',
  markRead: 'Mark as read',
  markUnread: 'Mark as unread',
  archive: 'Archive',
  unarchive: 'Unarchive',
  snooze: 'Snooze',
  unsnooze: 'Unsnooze',
  until: 'Until #',
  undo: 'Undo',
  restored: 'Back in the inbox',
  markedRead: 'Marked as read',
  hour: '1 hour',
  tomorrow: 'Tomorrow',
  week: 'Next week',
  remove: 'Delete',
  confirm: 'Delete for good',
  close: 'Close',
  back: 'Back',
  more: 'Load more',
  loading: 'Loading…',
  empty: 'Nothing here',
  signedOut: 'Sign in to see notifications',
  unreachable: 'Could not connect',
  retry: 'Try again',
  failed: 'That was not saved. Try again.',
  acknowledge: 'Acknowledge',
  acknowledged: 'Acknowledged',
  due: 'Due #',
  later: 'Later',
  now: 'Just now',
  preferences: 'Preferences',
};

export type InboxWords = typeof EN;

const ZH: InboxWords = {
  inbox: '通知',
  unreadCount: '# 条未读',
  all: '全部',
  unread: '未读',
  archived: '已归档',
  snoozed: '已延后',
  show: '显示',
  markAllRead: '全部标为已读',
  markRead: '标为已读',
  markUnread: '标为未读',
  archive: '归档',
  unarchive: '取消归档',
  snooze: '稍后提醒',
  unsnooze: '取消延后',
  until: '# 提醒',
  undo: '撤销',
  restored: '已移回通知',
  markedRead: '已标为已读',
  hour: '1 小时后',
  tomorrow: '明天',
  week: '下周',
  remove: '删除',
  confirm: '确认删除',
  close: '关闭',
  back: '返回',
  more: '加载更多',
  loading: '加载中…',
  empty: '暂无通知',
  signedOut: '请登录后查看通知',
  unreachable: '连接失败',
  retry: '重试',
  failed: '保存失败，请重试。',
  acknowledge: '确认',
  acknowledged: '已确认',
  due: '# 截止',
  later: '稍后',
  now: '刚刚',
  preferences: '通知设置',
};

/** Your own wording for any of the element's words, and the names of your categories by id. */
export type Labels = Partial<InboxWords & PreferenceWords> & { categories?: Record<string, string> };

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

function supported(tag: string): string {
  try {
    return Intl.DateTimeFormat.supportedLocalesOf(tag.replace('_', '-'))[0] ?? 'en';
  } catch {
    return 'en';
  }
}

/** The words and the formats of times for a language tag. */
export function wordingFor(tag: string, labels?: Labels, categories: Named[] = []) {
  const locale = supported(tag);
  const chinese = locale.startsWith('zh');
  const words = { ...(chinese ? ZH : EN), ...labels };
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  const dates = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' });
  const builtIn = new Map(chinese ? Object.entries({ general: '常规', announcements: '公告', notices: '须知' }) : []);
  const labelled = new Map(Object.entries(labels?.categories ?? {}));
  /** The page's language comes before the user's own, as it does for the element's words. */
  function nameOf(named: Named) {
    const { id, name, names = {} } = named;
    const alike = Object.keys(names).find((other) => other.split('-')[0] === locale.split('-')[0]);
    return names[locale] ?? names[alike ?? ''] ?? name ?? builtIn.get(id) ?? nameFromId(named);
  }
  const date = (time: string) => dates.format(new Date(time));
  return {
    ...words,
    locale,
    labels,
    date,
    nameOf,
    category: (id: string) => labelled.get(id) ?? nameOf(categories.find((each) => each.id === id) ?? { id }),
    ago(time: string) {
      const age = Date.now() - Date.parse(time);
      const [unit, ms] = UNITS.find(([, length]) => age >= length) ?? [];
      if (!unit || !ms) return words.now;
      return age > 7 * UNITS[0][1] ? date(time) : relative.format(-Math.floor(age / ms), unit);
    },
  };
}
export type InboxWording = ReturnType<typeof wordingFor>;
