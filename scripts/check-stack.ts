// Checks the default, China and every-prop templates with cdk-nag and cfn-lint. It never reaches AWS.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { App, Validations } from 'aws-cdk-lib';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { AwsSolutionsChecks } from 'cdk-nag';
import { ProducerOutbox } from '../lib/producer-outbox.ts';
import { stackWithEveryProp } from './every-prop.ts';

const ROOT = join(import.meta.dirname, '..');
const OUT = join(ROOT, '.cache/check-stack');
const LINTER = join(ROOT, '.cache/cfn-lint');
/** CDK adds a dependency on each function's role beside the reference that implies it. */
const REDUNDANT_DEPENDS_ON = 'W3005';

async function run(command: string, args: string[], env = process.env): Promise<void> {
  const [code] = await once(spawn(command, args, { cwd: ROOT, env, stdio: 'inherit' }), 'close');
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} failed`);
}

/** The CLI asks STS who it is, so it gets made-up credentials and a server that refuses them. */
async function synthesize(region: string): Promise<string> {
  const sts = createServer((_, response) => response.writeHead(403).end()).listen(0, '127.0.0.1');
  await once(sts, 'listening');
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(AWS|CDK)_/.test(name))),
    AWS_REGION: region,
    AWS_ACCESS_KEY_ID: 'none',
    AWS_SECRET_ACCESS_KEY: 'none',
    AWS_ENDPOINT_URL: `http://127.0.0.1:${(sts.address() as AddressInfo).port}`,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    CDK_HOME: OUT,
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
  };
  const args = ['synth', '--quiet', '--no-notices', '--no-lookups', '-c', 'nag=true', '--output', join(OUT, region)];
  await run(process.execPath, ['node_modules/aws-cdk/bin/cdk', ...args], env).finally(() => sts.close());
  return join(OUT, region, 'Belfry.template.json');
}

function synthesizeEveryProp(): string {
  const { context } = JSON.parse(readFileSync(join(ROOT, 'cdk.json'), 'utf8'));
  const app = new App({ context, outdir: join(OUT, 'every-prop') });
  const stack = stackWithEveryProp(app);
  new ProducerOutbox(stack, 'Outbox', {
    bus: EventBus.fromEventBusName(stack, 'OutboxBus', 'company'),
    source: 'shop',
  });
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  return join(app.synth().directory, stack.templateFile);
}

async function lint(template: string, ...regions: string[]): Promise<void> {
  // The package's own launcher does not start.
  const main = ['-W', 'ignore', '-c', 'import sys; from cfnlint.runner import main; sys.exit(main())'];
  await run(join(LINTER, 'bin/python'), [...main, template, '-i', REDUNDANT_DEPENDS_ON, '-r', ...regions]);
  console.log(`${template} passes cdk-nag and cfn-lint`);
}

if (!existsSync(join(LINTER, 'bin/cfn-lint'))) {
  const from = ['--override-channels', '-c', 'conda-forge'];
  await run('micromamba', ['create', '--yes', '--quiet', '--prefix', LINTER, ...from, 'cfn-lint']).catch((cause) => {
    throw new Error('cfn-lint could not be installed from conda-forge. This check needs micromamba.', { cause });
  });
}
rmSync(OUT, { recursive: true, force: true });
await lint(await synthesize('us-east-1'), 'us-east-1');
await lint(await synthesize('cn-north-1'), 'cn-north-1', 'cn-northwest-1');
await lint(synthesizeEveryProp(), 'eu-west-1');
