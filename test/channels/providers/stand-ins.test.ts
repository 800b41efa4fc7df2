import { execFileSync } from 'node:child_process';
import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { expect, test } from 'vitest';
import { useStandIns } from './rig.ts';

const rig = useStandIns();

test('demo accounts come in failover order, and another process gives the same ones', () => {
  const accounts = rig.standIns.demoAccounts('shop');
  expect(Object.values(accounts).map((list) => list.map(({ id }) => id).join())).toEqual([
    'ses,sendgrid',
    'twilio,aliyun,sns',
    'jpush,fcm',
    'wechat',
  ]);
  const script = `
    const { startStandIns } = await import('${new URL('../../../local/stand-ins/server.ts', import.meta.url)}');
    const standIns = await startStandIns({});
    console.log(JSON.stringify(standIns.demoAccounts('shop')));
    await standIns.close();`;
  expect(JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script]))).toEqual(accounts);
}, 30_000);

test('an alert reaches its topic while SMS is down', async () => {
  rig.standIns.setMode('sms', { mode: 'down' });
  const TopicArn = 'arn:aws:sns:us-east-1:000000000000:alerts';
  await new SNSClient().send(new PublishCommand({ TopicArn, Subject: 'Failed', Message: '{}' }));
  expect(rig.standIns.published).toMatchObject([{ topicArn: TopicArn, subject: 'Failed', message: '{}' }]);
  expect(rig.standIns.sent).toEqual([]);
});

test("one provider down leaves the channel's others up", async () => {
  rig.standIns.setProviderMode('twilio', { mode: 'down' });
  for (const name of ['twilio', 'aliyun']) await rig.send(name);
  expect(rig.standIns.sent).toMatchObject([{ provider: 'aliyun' }]);
});
