import * as z from 'zod';
import type { NotificationView } from '../../lambdas/contract/notifications.ts';
import { OUTSIDE_CHANNELS, type OutsideChannel } from '../../lambdas/contract/vocabulary.ts';
import { apiClient, putEvent } from '../client.ts';
import { demoUsers } from '../demo-data.ts';
import type { Runtime } from '../runtime.ts';
import type { SentItem } from '../stand-ins/stand-in.ts';

export const Visitor = z.object({ user: z.enum(['alice', 'bob']), locale: z.enum(['en', 'zh-CN']).default('en') });
export type Visitor = z.output<typeof Visitor>;

export interface Activity {
  /** What the stand-ins have accepted for the visitor, newest first. */
  messages: Pick<SentItem, 'messageId' | 'channel' | 'provider' | 'to' | 'subject' | 'text' | 'at'>[];
  down: OutsideChannel[];
  /** The visitor's last event, and how each of its channels fared. */
  last?: { scene: string; bizId: string; deliveries: NotificationView['deliveries'] };
}

const SHOWN = 6;
const DAY_MS = 86_400_000;

const SALE = {
  title: 'Free shipping this weekend',
  body: 'Every order ships free until **Sunday night**.',
  contentType: 'markdown',
  banner: true,
  locales: { 'zh-CN': { title: '本周末全场包邮', body: '**周日晚**之前下单，一律免运费。' } },
};
const TERMS = {
  title: 'Our returns policy is changing',
  body: 'From next month:\n\n- You have **60 days** to return an item.\n- Refunds arrive within 3 working days.',
  contentType: 'markdown',
  locales: {
    'zh-CN': { title: '退货政策调整', body: '自下月起：\n\n- 退货期限延长至 **60 天**。\n- 退款在 3 个工作日内到账。' },
  },
};

/** What the shop's server does, by route. It reaches Belfry as any business system would: by the bus and the API. */
export function openBackend(runtime: Runtime, tenant: string) {
  const api = apiClient(runtime, runtime.operatorKey, { 'belfry-tenant': tenant }).ok;
  const last = new Map<string, Activity['last']>();
  const tomorrow = () => new Date(runtime.now() + DAY_MS).toISOString();

  function nextNumber(): string {
    const number = Number(runtime.database.setting('shop order') ?? 1001) + 1;
    runtime.database.save('shop order', String(number));
    return `A-${number}`;
  }

  const speaking = (run: (user: string) => Promise<unknown>) => async (visitor: Visitor) => {
    await api('POST', '/v1/users', { users: [{ id: visitor.user, locale: visitor.locale }] });
    await run(visitor.user);
  };

  const publish = (scene: string) =>
    speaking(async (user) => {
      const paid = last.get(user);
      const bizId = scene === 'order:shipped' && paid?.scene === 'order:paid' ? paid.bizId : nextNumber();
      const data = { orderNo: bizId, total: '$42.00', name: user === 'alice' ? 'Alice' : 'Bob' };
      await putEvent(runtime, tenant, scene, { tenant, to: user, bizId, data });
      last.set(user, { scene, bizId, deliveries: [] });
    });

  async function activity({ user }: Visitor): Promise<Activity> {
    const event = last.get(user);
    const moving = ({ status }: { status: string }) => ['pending', 'sending', 'standby'].includes(status);
    // Once it has settled, an open page adds nothing to the usage meter.
    if (event && (!event.deliveries.length || event.deliveries.some(moving))) {
      const { items } = await api<{ items: NotificationView[] }>('GET', `/v1/notifications?bizId=${event.bizId}`);
      event.deliveries = items.find(({ scene }) => scene === event.scene)?.deliveries ?? [];
    }
    const addresses = Object.values(demoUsers(tenant).find(({ id }) => id === user) ?? {}).flat();
    const messages = runtime.standIns.sent
      .filter(({ to }) => addresses.includes(to))
      .slice(-SHOWN)
      .map(({ messageId, channel, provider, to, subject, text, at }) => ({
        messageId,
        channel,
        provider,
        to,
        subject,
        text,
        at,
      }));
    return { messages: messages.reverse(), down: OUTSIDE_CHANNELS.filter(runtime.standIns.isDown), last: event };
  }

  return new Map<string, (visitor: Visitor) => Promise<unknown>>([
    ['GET token', ({ user }) => api('POST', '/v1/tokens', { user })],
    ['GET activity', activity],
    ['POST pay', publish('order:paid')],
    ['POST ship', publish('order:shipped')],
    ['POST coupon', publish('marketing:coupon')],
    [
      'POST announce',
      speaking(() => api('POST', '/v1/announcements', { ...SALE, audience: { all: true }, expiresAt: tomorrow() })),
    ],
    [
      'POST notice',
      speaking((user) => api('POST', '/v1/notices', { ...TERMS, audience: { users: [user] }, deadline: tomorrow() })),
    ],
  ]);
}
