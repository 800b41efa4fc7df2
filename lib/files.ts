import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { Grant } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption, HttpMethods } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { FOLDERS, type Folder } from '../lambdas/contract/files.ts';
import type { Access } from './function.ts';

const ACTIONS = { read: 's3:GetObject', write: 's3:PutObject', delete: 's3:DeleteObject' };
type FileUse = keyof typeof ACTIONS;

/** One private bucket for uploaded lists, exports and the archive. It outlives the stack. */
export class Files extends Construct {
  readonly bucket = new Bucket(this, 'Bucket', {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    encryption: BucketEncryption.S3_MANAGED,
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

  use(folders: Partial<Record<Folder, FileUse[]>>): Access {
    const { bucket } = this;
    return {
      value: bucket.bucketName,
      grant(grantee) {
        // Without this, S3 answers 403 where a file is merely missing.
        Grant.addToPrincipal({ grantee, actions: ['s3:ListBucket'], resourceArns: [bucket.bucketArn] });
        for (const [folder, uses] of Object.entries(folders)) {
          const resourceArns = [bucket.arnForObjects(`${folder}/*`)];
          Grant.addToPrincipal({ grantee, actions: uses.map((use) => ACTIONS[use]), resourceArns });
        }
      },
    };
  }
}
