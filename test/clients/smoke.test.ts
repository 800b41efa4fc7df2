import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../local/wire.ts';
import { useBelfry } from '../support/belfry.ts';
import { useCommand } from '../support/command.ts';

const belfry = useBelfry({ shared: true });
const terminal = useCommand(belfry);

const resultsOf = ({ checks }) => Object.fromEntries(checks.map(({ name, result }) => [name, result]));

/** Whatever in the check's tenant could still be used or read. */
async function leftBehind() {
  await belfry.idle();
  const paths = ['keys', 'scenes', 'users', 'notifications?user=smoke', 'refused-events'];
  const pages = await Promise.all(paths.map((path) => belfry.operator('belfry-smoke').ok('GET', `/v1/${path}`)));
  return pages.flatMap(({ items }) => items).filter(({ active, status }) => active !== false && status !== 'recalled');
}

test('the smoke check passes on the local stack, and leaves nothing in use behind', async () => {
  const report = await terminal().json('smoke');
  expect(resultsOf(report)).toMatchObject({
    Bus: 'ok',
    Inbox: 'ok',
    'Live alert': 'ok',
    'Clean-up': 'ok',
    SES: 'skipped',
  });
  expect(await leftBehind()).toEqual([]);
});

test('the smoke check fails when the stream is lost, and still cleans up', async () => {
  belfry.dropStream();
  const { code, stdout } = await terminal().run('smoke --timeout 15 --json');
  expect(code).toBe(1);
  expect(resultsOf(JSON.parse(stdout))).toMatchObject({ Inbox: 'ok', 'Live alert': 'failed', 'Clean-up': 'ok' });
  expect(await leftBehind()).toEqual([]);
});

test("by a stack's name, the smoke check reads its outputs and key, and reports a new account's quotas", async () => {
  const { awsUrl, stack } = belfry.runtime;
  const outputs = ['HttpUrl', 'BusName', 'OperatorKeySecret'].map(
    (name) => `<member><OutputKey>${name}</OutputKey><OutputValue>${stack.outputs[name]}</OutputValue></member>`,
  );
  const stacks = `<Stacks><member><Outputs>${outputs.join('')}</Outputs></member></Stacks>`;
  const account = createServer(({ url }, response) => {
    const SendQuota = { Max24HourSend: 200, MaxSendRate: 1 };
    if (url.includes('account-settings')) response.end('{"AccountLimit":{"UnreservedConcurrentExecutions":10}}');
    else if (url.includes('email')) response.end(JSON.stringify({ SendingEnabled: true, SendQuota }));
    else
      response.end(
        `<DescribeStacksResponse><DescribeStacksResult>${stacks}</DescribeStacksResult></DescribeStacksResponse>`,
      );
  });
  onTestFinished(() => account.close().closeAllConnections());
  const report = await terminal().json('smoke --stack Belfry', {
    AWS_ENDPOINT_URL: await listen(account, 0),
    AWS_ENDPOINT_URL_EVENTBRIDGE: awsUrl,
    AWS_ENDPOINT_URL_SECRETS_MANAGER: awsUrl,
  });
  expect(report.passed).toBe(true);
  expect(report.checks.filter(({ result }) => result === 'warning').map(({ detail }) => detail)).toEqual([
    expect.stringContaining('Only 10 unreserved'),
    expect.stringContaining('In the sandbox'),
  ]);
});
