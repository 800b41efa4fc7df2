import * as z from 'zod';
import { paging } from '../contract/fields.ts';
import {
  Cleared,
  DeadLetter,
  DeadLetterQueues,
  DiscardRequest,
  Lanes,
  RedriveRequest,
  Stats,
  StatsQuery,
} from '../contract/operations.ts';
import { LANES } from '../contract/vocabulary.ts';
import { backlogOf, countDeadLetters, countHeld, stateOfLane } from '../delivery/backlog.ts';
import { clearDeadLetters, inspectDeadLetters } from '../delivery/dead-letters.ts';
import { readStats } from '../delivery/stats.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main' | 'inbox' | 'queues'>();
const params = z.object({ lane: z.enum(LANES) });

export const operationRoutes = [
  route({
    method: 'GET',
    path: '/v1/stats',
    summary: 'Count what was sent, delivered and failed on each outside channel',
    access: 'read',
    shared: true,
    query: StatsQuery,
    response: Stats,
    handle: ({ main }, { caller, query }) => readStats(main, caller.tenant, query),
  }),
  route({
    method: 'GET',
    path: '/v1/lanes',
    summary: "Read each lane's state and, for the operator, its backlog",
    access: 'read',
    shared: true,
    response: Lanes,
    async handle({ main, inbox, queues }, { caller }) {
      const items = LANES.map(async (lane) => ({
        lane,
        state: await stateOfLane(main, caller, lane),
        held: lane === 'marketing' ? await countHeld(inbox, caller) : undefined,
        backlog: caller.operator ? await backlogOf(queues, lane) : undefined,
      }));
      return { items: await Promise.all(items) };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/dead-letters',
    summary: "Count each lane's dead letters",
    access: 'operator',
    response: DeadLetterQueues,
    handle: async ({ queues }) => ({
      items: await Promise.all(LANES.map(async (lane) => ({ lane, count: await countDeadLetters(queues, lane) }))),
    }),
  }),
  route({
    method: 'GET',
    path: '/v1/dead-letters/{lane}',
    summary: "Look at some of a lane's dead letters, and leave them there",
    access: 'operator',
    params,
    query: z.strictObject({ limit: paging.limit }),
    response: z.object({ items: z.array(DeadLetter) }),
    handle: async ({ queues }, { params, query }) => ({
      items: await inspectDeadLetters(queues, params.lane, query.limit),
    }),
  }),
  route({
    method: 'POST',
    path: '/v1/dead-letters/{lane}/redrive',
    summary: 'Put dead letters back where they run',
    access: 'operator',
    params,
    body: RedriveRequest,
    response: Cleared,
    handle: ({ queues }, { params, body }) => clearDeadLetters(queues, params.lane, 'redrive', body.ids),
  }),
  route({
    method: 'POST',
    path: '/v1/dead-letters/{lane}/discard',
    summary: 'Delete dead letters',
    access: 'operator',
    params,
    body: DiscardRequest,
    response: Cleared,
    handle: ({ queues }, { params, body }) => clearDeadLetters(queues, params.lane, 'discard', body.ids),
  }),
];
