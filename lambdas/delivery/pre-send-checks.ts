import { hasRefused } from '../channels/mini_program/consents.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { awaitsAck } from '../inbox/audit.ts';
import { findReadTime } from '../inbox/marks.ts';
import { attemptCount } from '../notifications/delivery-state/attempts.ts';
import { ALREADY_READ } from '../notifications/delivery-state/chain.ts';
import { type Delivery, givesWay, type Row, type Turn, tenantOf } from '../notifications/notification.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { HOUR, hasExpired } from '../platform/time.ts';
import type { Scene } from '../scenes/catalog.ts';
import { pauserOf } from '../scheduler/pauses.ts';
import { obstacleTo, quietUntil } from './eligibility.ts';
import { marketingWait } from './lanes.ts';
import { type Prepared, prepare } from './prepare-message.ts';
import { ratesOf } from './quotas.ts';
import { takeTurn } from './rate-limit.ts';
import { type Target, targetsFor } from './targets.ts';
import { haltOf, TASK_PAUSED } from './task-state.ts';
import { overUserLimit } from './user-limit.ts';

export interface Sending {
  settings: Settings;
  scene: Scene;
  user: User | undefined;
  row: Row;
  delivery: Delivery & { channel: OutsideChannel };
}

export interface Wait {
  stop: 'wait';
  reason: string;
  until: number;
  turn?: Turn;
  passed?: string[];
}

/** Why a delivery does not go now. */
export type Stop = Wait | { stop: 'skip' | 'fail'; reason: string };

export interface Clear {
  targets: Target[];
  message: Prepared;
  passed: string[];
}

/** The part of a provider account's rate that other traffic must leave to single transactional messages. */
export const RESERVED = 0.2;

const skip = (reason: string): Stop => ({ stop: 'skip', reason });

/** Everything that is checked before a delivery is sent, from the free checks to those that use up an allowance. */
export async function passGates(
  services: Needs<'main' | 'inbox' | 'masterKey' | 'apiUrl' | 'channels'>,
  sending: Sending,
): Promise<Stop | Clear> {
  const { main, inbox } = services;
  const { settings, scene, row, delivery } = sending;
  const user = sending.user && { ...sending.user, ...row.addresses };
  const { tenant } = settings;
  if (hasExpired(row)) return skip('expired');
  if (row.reminds && !awaitsAck((await inbox.get<Row>({ pk: row.pk, sk: row.reminds })) ?? {}))
    return skip('not_pending');
  const halt = await haltOf(main, row);
  // Resuming the task wakes it sooner.
  if (halt === 'paused') return { stop: 'wait', reason: TASK_PAUSED, until: Date.now() + HOUR };
  if (halt) return skip(halt);
  if (!services.channels.includes(delivery.channel)) return skip('channel_off');
  const obstacle = obstacleTo(user, scene, delivery);
  if (obstacle || !user) return skip(obstacle ?? 'user_inactive');
  if (delivery.ifUnread && (row.inbox?.state === 'deleted' || (await findReadTime(inbox, row))))
    return skip(ALREADY_READ);
  const quiet = await quietUntil(tenant, user, scene);
  if (quiet) return { stop: 'wait', reason: 'quiet_hours', until: quiet };

  const targets = await targetsFor(main, settings, user, delivery.channel);
  if (typeof targets === 'string') return skip(targets);
  const message = await orProblem(() => prepare(services, { tenant, user, scene, row }, delivery.channel));
  if (message instanceof Problem) return { stop: 'fail', reason: message.message };
  const templateId = 'templateId' in message.content && message.content.templateId;
  const [first] = targets;
  if (delivery.channel === 'mini_program' && templateId && first && (await hasRefused(main, user, first, templateId)))
    return skip('no_consent');

  const passed = [...(delivery.passed ?? [])];
  if (row.lane === 'marketing' && (pauserOf(settings) || !passed.includes('lane'))) {
    const turn = await marketingWait(main, settings, 'send', delivery.turn);
    if (turn) return { stop: 'wait', reason: 'marketing_throttle', until: turn.at, turn };
    passed.push('lane');
  }
  if (!passed.includes('user') && !attemptCount(delivery)) {
    const until = await overUserLimit(main, row, scene);
    if (until) return row.lane === 'marketing' ? skip('user_limit') : { stop: 'wait', reason: 'user_limit', until };
    passed.push('user');
  }
  return { targets, message, passed };
}

/** Takes a permit from each rate that the account is held to, or says how long to wait. */
export async function providerWait(
  main: Table,
  { settings, row }: Sending,
  { account }: Target,
): Promise<Wait | undefined> {
  const share = row.lane === 'transactional' && !givesWay(row) ? 1 : 1 - RESERVED;
  for (const rate of ratesOf(settings, account)) {
    const turn = await takeTurn(main, { ...rate, share, line: tenantOf(row) });
    if (turn) return { stop: 'wait', reason: 'provider_limit', until: turn.at };
  }
  return undefined;
}
