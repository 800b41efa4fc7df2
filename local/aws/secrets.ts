import { randomBytes } from 'node:crypto';
import type { Cloud } from '../cloud.ts';
import { arn } from '../resource-types.ts';
import { AwsError, awsJson, notImplemented, readJsonCall, type Service } from './service.ts';

/** Secrets Manager. Each secret is generated once and kept with the data that depends on it. */
export function createSecrets({ stack, database, meter }: Cloud) {
  const secrets = stack.all<{ GenerateSecretString?: { PasswordLength?: number } }>('AWS::SecretsManager::Secret');
  for (const { ref, props } of secrets.filter(({ ref }) => !database.setting(ref))) {
    const length = props.GenerateSecretString?.PasswordLength ?? 32;
    database.save(ref, randomBytes(length).toString('hex').slice(0, length));
  }

  const service: Service = (request) => {
    const { action, input } = readJsonCall<{ SecretId: string }>(request);
    if (action !== 'GetSecretValue') throw notImplemented(`secretsmanager:${action}`);
    const ARN = input.SecretId?.startsWith('arn:') ? input.SecretId : arn('secretsmanager', `secret:${input.SecretId}`);
    function run() {
      meter.secrets.requests++;
      const SecretString = database.setting(ARN);
      if (!SecretString) throw new AwsError('ResourceNotFoundException', 'There is no such secret');
      return awsJson({ ARN, SecretString, VersionStages: ['AWSCURRENT'] });
    }
    return { action, input, needs: [{ action: 'secretsmanager:GetSecretValue', resource: ARN }], run };
  };
  return { service, read: database.setting };
}
