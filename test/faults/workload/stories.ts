// A story sends a reminder to two users of its own, and then stops it for one of them or for both.
import { WebSocket } from 'ws';
import type { Dice } from '../dice.ts';
import { labelOf, type Tenant, tokenFor } from './cast.ts';
import type { Stage } from './stage.ts';

const WAYS = ['call', 'event', 'task', 'list', 'schedule'] as const;
const STOPS = ['bizId', 'dedupeKey', 'everyone', 'scene', 'opt-out', 'suppression', 'erasure', 'task'] as const;

export interface Story {
  key: string;
  round: number;
  scene: 'reminder' | 'offer';
  way: (typeof WAYS)[number];
  stop: (typeof STOPS)[number];
  stopRound: number;
  /** What becomes of the email of the user who is left alone. */
  email: 'delivered' | 'bounce' | 'unanswered';
}

const later = (channel: string, afterSeconds: number) => ({ channel, afterSeconds });
const channels = ['in_app', later('email', 60), later('app_push', 150), later('mini_program', 300)];
const templates = {
  in_app: { title: '{{ label }}' },
  email: { subject: '{{ label }}', text: '{{ label }}' },
  app_push: { body: '{{ label }}' },
  mini_program: { templateId: 'reminder', variables: { thing1: '{{ label }}' } },
};

export const STORY_SCENES = {
  reminder: { lane: 'system', channels, templates },
  offer: { lane: 'marketing', critical: true, channels, templates },
  settled: { lane: 'transactional', cancels: ['reminder', 'offer'], templates: { in_app: { title: 'Settled' } } },
};

export function planStories(roll: Dice, nextKey: () => string, rounds: number): Story[] {
  const stories = Array.from({ length: 2 * rounds }, (_, index): Story => {
    const [round, way] = [index >> 1, roll.pick(WAYS)];
    return {
      ...{ key: nextKey(), round, way, scene: roll.pick(['reminder', 'reminder', 'offer']) },
      stop: roll.pick(STOPS.filter((stop) => stop !== 'task' || !['call', 'event'].includes(way))),
      stopRound: Math.min(round + roll.between(0, 1), rounds - 1),
      email: roll.pick(['delivered', 'delivered', 'bounce', 'unanswered']),
    };
  });
  // Every seed has this one, so that even a short one shows what its guards are for.
  Object.assign(stories[0], { scene: 'reminder', way: 'task', stop: 'bizId', stopRound: 1, email: 'unanswered' });
  return stories;
}

export const castOf = ({ key }: Story) => ({ stopped: `${key}-stopped`, spared: `${key}-spared` });
export const sparesOne = ({ stop }: Story) => stop !== 'everyone' && stop !== 'task';

export const emailFateOf = (stories: Story[], { to }: { to: string }) =>
  stories.find((story) => to.startsWith(`${castOf(story).spared}@`))?.email;

export const storyUser = (tenant: string, id: string) => ({
  id,
  email: `${id}@${tenant}.example.com`,
  wechatOpenId: `${tenant}-${id}-openid`,
  pushTokens: [{ token: `${tenant}-${id}-phone`, provider: 'fcm' }],
});

export function addressesOfStoryUser(tenant: string, id: string) {
  const { email, wechatOpenId, pushTokens } = storyUser(tenant, id);
  return { email, mini_program: wechatOpenId, app_push: pushTokens[0].token };
}

export async function playStory(stage: Stage, tenant: Tenant, story: Story): Promise<void> {
  if (stage.round === story.round) await begin(stage, tenant, story);
  if (stage.round === story.stopRound) await stop(stage, tenant, story);
}

async function begin({ world, ledger }: Stage, tenant: Tenant, story: Story): Promise<void> {
  const { id, api } = tenant;
  const { key, scene, way } = story;
  const users = Object.values(castOf(story));
  const once = { 'idempotency-key': key };
  await api.ok('POST', '/v1/users', { users: users.map((user) => storyUser(id, user)) });
  // Nothing closes this socket, so a kill or a jump of the clock leaves its record stale.
  const token = await tokenFor(tenant, castOf(story).spared);
  new WebSocket(`${(await world.addresses()).wsUrl}?token=${token}`).on('error', () => undefined);

  const message = { bizId: key, dedupeKey: `${key}-first`, data: { label: labelOf(id, key) } };
  if (way === 'call') return api.ok('POST', '/v1/notifications', { scene, to: users, ...message });
  if (way === 'event') return world.putEvent(id, scene, { tenant: id, to: users, ...message });

  const upload = () =>
    api.ok('POST', '/v1/lists', ['user_id', ...users].join('\n'), { ...once, 'content-type': 'text/csv' });
  const audience = way === 'task' ? { users } : { list: (await upload()).id };
  const at = new Date((await world.command('now')) + 150_000);
  const oneRun = { cron: `${at.getUTCMinutes()} ${at.getUTCHours()} * * *`, expiresAt: new Date(+at + 3_600_000) };
  const task = await api.ok(
    'POST',
    '/v1/tasks',
    { scene, audience, ...message, ...(way === 'schedule' && oneRun) },
    once,
  );
  ledger.created[labelOf(id, key)] = [task.id];
}

async function stop({ ledger, round }: Stage, { id, api }: Tenant, story: Story): Promise<void> {
  const { key, scene } = story;
  const user = castOf(story).stopped;
  const cancel = (how: object) => api.ok('POST', '/v1/notifications/cancel', { scene, ...how });
  const own = Object.entries(addressesOfStoryUser(id, user));
  const answer = await {
    bizId: () => cancel({ bizId: key, to: user }),
    dedupeKey: () => cancel({ dedupeKey: `${key}-first`, to: user }),
    everyone: () => cancel({ dedupeKey: `${key}-first` }),
    scene: () => api.ok('POST', '/v1/notifications', { scene: 'settled', to: user, bizId: key }),
    'opt-out': () =>
      api.ok('PATCH', '/v1/users/preferences', {
        user,
        channels: Object.fromEntries(own.map(([channel]) => [channel, false])),
      }),
    suppression: () =>
      Promise.all(own.map(([channel, address]) => api.ok('POST', '/v1/suppressions', { channel, address }))),
    erasure: () => api.ok('POST', '/v1/users/erase', { user }),
    task: () => api('POST', `/v1/tasks/${ledger.created[labelOf(id, key)][0]}/cancel`),
  }[story.stop]();
  // A cancel can come too late for a task.
  if (story.stop !== 'task' || answer.status < 300) ledger.stoppedIn[labelOf(id, key)] = round;
}
