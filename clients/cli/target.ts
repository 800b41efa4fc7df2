import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Failure, usage } from './failure.ts';

export interface TargetOptions {
  url?: string;
  key?: string;
  tenant?: string;
  stack?: string;
  region?: string;
  bus?: string;
}

/** The deployment that a command talks to. */
export interface CommandTarget {
  url: string;
  apiKey: string;
  tenant?: string;
  bus?: string;
  local: boolean;
  /** For AWS SDK clients. */
  aws: { region?: string; endpoint?: string; credentials?: { accessKeyId: string; secretAccessKey: string } };
}

interface LocalSettings {
  httpUrl: string;
  awsUrl: string;
  busName: string;
  operatorKey: string;
  tenants: { id: string }[];
}

/** Looks in this folder and those above it, as git does. */
function findLocal(): LocalSettings | undefined {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const file = join(resolve(folder, process.env.BELFRY_DATA || '.belfry'), 'local.json');
    if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
    if (folder === dirname(folder)) return undefined;
  }
}

async function readStack(stack: string, { key, region }: TargetOptions) {
  try {
    const { CloudFormation } = await import('@aws-sdk/client-cloudformation');
    const { Stacks } = await new CloudFormation({ region }).describeStacks({ StackName: stack });
    const output = (name: string) => {
      const value = Stacks?.[0]?.Outputs?.find(({ OutputKey }) => OutputKey === name)?.OutputValue;
      if (!value) throw new Error(`it has no output ${name}`);
      return value;
    };
    const found = { url: output('HttpUrl'), bus: output('BusName') };
    if (key) return { ...found, apiKey: key };
    const { SecretsManager } = await import('@aws-sdk/client-secrets-manager');
    const secret = await new SecretsManager({ region }).getSecretValue({ SecretId: output('OperatorKeySecret') });
    // During a rotation it lists several keys, and every instance knows the oldest.
    return { ...found, apiKey: secret.SecretString?.trim().split(/\s+/).at(-1) ?? '' };
  } catch (error) {
    const advice = 'Check AWS_PROFILE and --region, or give --url and --key.';
    throw new Failure('unreachable', `The stack ${stack} could not be read: ${(error as Error).message}\n${advice}`);
  }
}

/** A key that was found goes only to the stack that it was found in. */
export async function findTarget(options: TargetOptions): Promise<CommandTarget> {
  const { url, key, tenant, stack, region, bus } = options;
  if (url && stack) throw usage('Give --url or --stack, not both.');
  if (stack) return { ...(await readStack(stack, options)), tenant, local: false, aws: { region } };

  const local = findLocal();
  if (local && (!url || url.replace(/\/$/, '') === local.httpUrl)) {
    return {
      url: local.httpUrl,
      apiKey: key || local.operatorKey,
      tenant: tenant || (key ? undefined : local.tenants[0]?.id),
      bus: local.busName,
      local: true,
      aws: {
        region: 'us-east-1',
        endpoint: local.awsUrl,
        credentials: { accessKeyId: 'local', secretAccessKey: 'local' },
      },
    };
  }
  if (!url) {
    const advice = 'Start one with `belfry dev`, or name a deployed one with --stack, or with --url and --key.';
    throw new Failure('unreachable', `No local stack is running here. ${advice}`);
  }
  if (!key) throw usage('--url needs a key: set BELFRY_KEY, or give --key.');
  return { url, apiKey: key, tenant, bus, local: false, aws: { region } };
}
