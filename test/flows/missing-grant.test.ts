import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { letter, people } from '../support/scenes.ts';

const belfry = useBelfry({
  allowDenials: true,
  editTemplate(template) {
    const [, policy] = Object.entries(template.Resources).find(
      ([id, { Type }]) => /OutboxRelay/.test(id) && Type === 'AWS::IAM::Policy',
    );
    const document = policy.Properties.PolicyDocument;
    document.Statement = document.Statement.filter(({ Action }) => Action !== 'sqs:SendMessage');
  },
});

test("without the relay's grant to the queues, the main job's email does not go until the sweeper runs", async () => {
  const shop = await belfry.tenant({ users: people('u1'), scenes: { letter: letter() } });
  await shop.putEvent('letter', { to: 'u1', data: { n: 1 } });
  await belfry.idle();
  expect(shop.sent()).toEqual([]);
  expect(JSON.stringify(belfry.runtime.denied)).toContain('sqs:SendMessage');

  await belfry.advance(61);
  expect(shop.sent()).toHaveLength(1);
});
