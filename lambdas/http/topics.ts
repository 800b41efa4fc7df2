import * as z from 'zod';
import { Subscribers, SubscriptionResult } from '../contract/audiences.ts';
import { pageOf, paging, slug } from '../contract/fields.ts';
import { changeSubscriptions, type Member, subscribe, topicPartitions, unsubscribe } from '../directory/topics.ts';
import { pageThrough } from '../platform/paging.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main'>();
const params = z.object({ topic: slug });

export const topicRoutes = [
  ...Object.entries({ subscribe, unsubscribe }).map(([name, change]) =>
    route({
      method: 'POST',
      path: `/v1/topics/{topic}/${name}`,
      summary: `${change === subscribe ? 'Add users to' : 'Take users out of'} a topic. An unknown one is reported, and stops no other.`,
      access: 'admin',
      params,
      body: Subscribers,
      response: SubscriptionResult,
      handle: ({ main }, { caller, params, body }) =>
        changeSubscriptions(main, caller.tenant.id, params.topic, body.users, change),
    }),
  ),
  route({
    method: 'GET',
    path: '/v1/topics/{topic}/subscribers',
    summary: "List a topic's subscribers",
    access: 'read',
    params,
    query: z.strictObject(paging),
    response: pageOf(z.object({ user: z.string() })),
    async handle({ main }, { caller, params, query }) {
      const page = await pageThrough<Member>(
        main,
        { partitions: topicPartitions(caller.tenant.id, params.topic) },
        query,
      );
      return { ...page, items: page.items.map(({ id }) => ({ user: id })) };
    },
  }),
];
