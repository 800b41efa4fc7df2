import { RemovalPolicy } from 'aws-cdk-lib';
import { AttributeType, BillingMode, ProjectionType, StreamViewType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Grant } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { FEED_ATTRIBUTES, INDEXES, type IndexName, SLOT_ATTRIBUTES } from '../lambdas/contract/indexes.ts';
import { FileStorage } from './files.ts';
import { acknowledge } from './findings.ts';
import type { Binding } from './function.ts';
import { grantKey } from './key.ts';
import type { Monitor } from './monitor.ts';

const ACTIONS = {
  get: ['GetItem', 'BatchGetItem'],
  query: ['Query'],
  put: ['PutItem'],
  update: ['UpdateItem'],
  delete: ['DeleteItem'],
  scan: ['Scan'],
};
type TableUse = keyof typeof ACTIONS | `index:${IndexName}`;

/** Everything that must outlive the stack: both tables, the bucket and the secrets that their contents depend on. */
export class Storage extends Construct {
  readonly files: FileStorage;
  readonly mainTable: Table;
  readonly inboxTable: Table;
  readonly operatorKey: Secret;
  readonly masterKey: Secret;
  private readonly key?: IKey;

  constructor(scope: Construct, id: string, key: IKey | undefined, monitor: Monitor) {
    super(scope, id);
    this.key = key;
    this.files = new FileStorage(this, 'Files', key);
    this.mainTable = this.table('Main');
    this.inboxTable = this.table('Inbox', StreamViewType.NEW_IMAGE);
    this.operatorKey = this.secret('OperatorKey', 'The API key of the Belfry operator');
    this.masterKey = this.secret(
      'MasterKey',
      'Belfry signs and encrypts with keys derived from this. Rotate it only as docs/security.md says.',
    );
    acknowledge(
      this.operatorKey,
      'SMG4',
      'People and their scripts hold this key, so the operator rotates it by hand.',
    );
    acknowledge(
      this.masterKey,
      'SMG4',
      'Stored secrets are encrypted under it, so the operator rotates it in steps, keeping the old key.',
    );
    const throttles = (table: Table) =>
      ['ReadThrottleEvents', 'WriteThrottleEvents'].map((name) =>
        table.metric(name, { statistic: 'Sum', label: `${table.node.id} ${name}` }),
      );
    monitor.graph('DynamoDB throttles', [this.mainTable, this.inboxTable].flatMap(throttles));
    for (const [indexName, attributes] of [
      ['feed', FEED_ATTRIBUTES],
      ['slot', SLOT_ATTRIBUTES],
    ] as const) {
      this.inboxTable.addLocalSecondaryIndex({
        indexName,
        sortKey: { name: INDEXES[indexName].sort, type: AttributeType.STRING },
        projectionType: ProjectionType.INCLUDE,
        nonKeyAttributes: [...attributes],
      });
    }
  }

  main(...uses: TableUse[]): Binding {
    return tableAccess(this.mainTable, uses);
  }

  inbox(...uses: TableUse[]): Binding {
    return tableAccess(this.inboxTable, uses);
  }

  read(secret: 'operatorKey' | 'masterKey'): Binding {
    const value = this[secret].secretArn;
    const actions = ['secretsmanager:GetSecretValue'];
    return {
      value,
      grant: (grantee) => {
        Grant.addToPrincipal({ grantee, actions, resourceArns: [value] });
        grantKey(this.key, grantee, 'Decrypt');
      },
    };
  }

  private table(id: string, stream?: StreamViewType): Table {
    const table = new Table(this, id, {
      partitionKey: { name: 'pk', type: AttributeType.STRING },
      sortKey: { name: 'sk', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute: 'ttl',
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
      encryptionKey: this.key,
      stream,
    });
    for (const indexName of ['due', 'lookup', 'second'] as const) {
      const { partition, sort } = INDEXES[indexName];
      table.addGlobalSecondaryIndex({
        indexName,
        partitionKey: { name: partition, type: AttributeType.STRING },
        sortKey: { name: sort, type: indexName === 'due' ? AttributeType.NUMBER : AttributeType.STRING },
        projectionType: ProjectionType.KEYS_ONLY,
      });
    }
    return table;
  }

  private secret(id: string, description: string): Secret {
    return new Secret(this, id, {
      description,
      encryptionKey: this.key,
      generateSecretString: { passwordLength: 48, excludePunctuation: true },
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
  }
}

function tableAccess(table: Table, uses: TableUse[]): Binding {
  const actions = Object.entries(ACTIONS).flatMap(([use, names]) => (uses.includes(use as TableUse) ? names : []));
  const indexes = uses.filter((use) => use.startsWith('index:')).map((use) => use.replace(':', '/'));
  return {
    value: table.tableName,
    grant(grantee) {
      const allow = (names: string[], resourceArns: string[]) =>
        Grant.addToPrincipal({ grantee, actions: names.map((name) => `dynamodb:${name}`), resourceArns });
      grantKey(table.encryptionKey, grantee, 'Decrypt');
      if (actions.length) allow(actions, [table.tableArn]);
      if (indexes.length) {
        allow(
          ['Query'],
          indexes.map((index) => `${table.tableArn}/${index}`),
        );
      }
    },
  };
}
