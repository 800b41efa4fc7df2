import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';

/** DynamoDB, S3 and Secrets Manager use a customer's key on the caller's own permissions. */
export function grantKey(key: IKey | undefined, grantee: IGrantable, ...uses: ('Decrypt' | 'GenerateDataKey')[]): void {
  if (key) Grant.addToPrincipal({ grantee, actions: uses.map((use) => `kms:${use}`), resourceArns: [key.keyArn] });
}
