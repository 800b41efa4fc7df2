import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { Grant } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { BlockPublicAccess, Bucket, BucketEncryption, HttpMethods } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { FOLDERS, type Folder } from '../lambdas/contract/files.ts';
import { acknowledge, acknowledgeWildcard } from './findings.ts';
import type { Binding } from './function.ts';
import { grantKey } from './key.ts';

const ACTIONS = { read: 's3:GetObject', write: 's3:PutObject', delete: 's3:DeleteObject' };
type FolderUses = Partial<Record<Folder, (keyof typeof ACTIONS)[]>>;

/** What it takes to accept a message with attachments, whose uploads are moved to where no link can change them. */
export const ATTACHING = { uploads: ['read', 'delete'], attachments: ['read', 'write'] } satisfies FolderUses;

/** One private bucket for uploaded lists, attachments, exports and the archive. It outlives the stack. */
export class FileStorage extends Construct {
  readonly bucket: Bucket;

  constructor(scope: Construct, id: string, key?: IKey) {
    super(scope, id);
    this.bucket = new Bucket(this, 'Bucket', {
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      ...(key ? { encryptionKey: key, bucketKeyEnabled: true } : { encryption: BucketEncryption.S3_MANAGED }),
      enforceSSL: true,
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
      // A presigned link is its own credential, so any origin may use one.
      cors: [{ allowedOrigins: ['*'], allowedMethods: [HttpMethods.PUT, HttpMethods.GET], allowedHeaders: ['*'] }],
      lifecycleRules: [
        { abortIncompleteMultipartUploadAfter: Duration.days(1) },
        ...Object.entries(FOLDERS).flatMap(([folder, days]) =>
          days ? [{ prefix: `${folder}/`, expiration: Duration.days(days) }] : [],
        ),
      ],
    });
    acknowledge(
      this.bucket,
      'S1',
      "Only Belfry's functions and the links that they sign can reach it. Access logs would take a second bucket.",
    );
  }

  use(folders: FolderUses): Binding {
    const { bucket } = this;
    return {
      value: bucket.bucketName,
      grant(grantee) {
        // Without this, S3 answers 403 where a file is merely missing.
        Grant.addToPrincipal({ grantee, actions: ['s3:ListBucket'], resourceArns: [bucket.bucketArn] });
        grantKey(bucket.encryptionKey, grantee, 'Decrypt', 'GenerateDataKey');
        for (const [folder, uses] of Object.entries(folders)) {
          const arn = bucket.arnForObjects(`${folder}/*`);
          Grant.addToPrincipal({ grantee, actions: uses.map((use) => ACTIONS[use]), resourceArns: [arn] });
          acknowledgeWildcard(grantee, arn, `The function names the files in ${folder}/ as it runs.`);
        }
      },
    };
  }
}
