import { expect } from 'vitest';
import type { useBelfry } from './belfry.ts';

type Belfry = ReturnType<typeof useBelfry>;

export const SCENES = {
  news: { lane: 'system', templates: { in_app: { title: 'News: {{ headline }}' } } },
  coupon: { lane: 'marketing', templates: { in_app: { title: 'A coupon' } } },
  letter: {
    lane: 'system',
    channels: ['email'],
    retries: 1,
    templates: { email: { subject: 'Hello', text: 'Hello' } },
  },
};
export const NEWS = { scene: 'news', audience: { all: true }, data: { headline: 'Open late' } };

export const people = (count: number, more = (_: number) => ({})) =>
  Array.from({ length: count }, (_, n) => ({ id: `u${n}`, email: `u${n}@example.com`, ...more(n) }));

/** A tenant, with short ways to start a task and to follow it. */
export async function taskTenant(belfry: Belfry, users: object[], scenes: object = {}, settings: object = {}) {
  const shop = await belfry.tenant({ scenes: { ...SCENES, ...scenes }, ...settings });
  for (let start = 0; start < users.length; start += 1000) {
    await shop.api.ok('POST', '/v1/users', { users: users.slice(start, start + 1000) });
  }
  const read = (id: string) => shop.api.ok('GET', `/v1/tasks/${id}`);
  return {
    ...shop,
    read,
    start: async (task: object) => (await shop.api.ok('POST', '/v1/tasks', task)).id,
    order: (id: string, action: string) => shop.api.ok('POST', `/v1/tasks/${id}/${action}`),
    titles: async (user: string) => (await (await shop.asUser(user)).inbox()).map(({ title }) => title),

    /** Moves the clock, a step at a time, until the task has ended, and checks that its counts add up. */
    async ended(id: string, stepSeconds = 5) {
      await belfry.idle();
      for (let steps = 0; steps < 60 && !(await read(id)).finishedAt; steps++) await belfry.advance(stepSeconds);
      const task = await read(id);
      expect(task).toMatchObject({ finishedAt: expect.any(String), pending: 0 });
      expect(task.succeeded + task.failed + task.skipped).toBe(task.total);
      return task;
    },

    async all(path: string) {
      const items = [];
      for (let cursor = ''; ; ) {
        const page = await shop.api.ok('GET', `${path}${path.includes('?') ? '&' : '?'}limit=100${cursor}`);
        items.push(...page.items);
        if (!page.cursor) return items;
        cursor = `&cursor=${page.cursor}`;
      }
    },
  };
}
