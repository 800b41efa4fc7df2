import { DynamoDB, paginateScan } from '@aws-sdk/client-dynamodb';
import { paginateListObjectsV2, S3 } from '@aws-sdk/client-s3';
import { sdkOptions } from '../../local/client.ts';

/** The tables and the bucket as they are stored, past the API. Items are in DynamoDB's own JSON. */
export function storesOf(runtime) {
  const dynamodb = new DynamoDB(sdkOptions(runtime));
  const s3 = new S3({ ...sdkOptions(runtime), forcePathStyle: true, requestChecksumCalculation: 'WHEN_REQUIRED' });
  const names = runtime.stack.all('AWS::DynamoDB::Table').map(({ name }) => name);
  const tables = { main: names.find((name) => /Main/.test(name)), inbox: names.find((name) => /Inbox/.test(name)) };
  const Bucket = runtime.stack.all('AWS::S3::Bucket').find(({ name }) => /files/i.test(name)).name;

  return {
    /** Every item as `{table, item}`, and every file as `{path, text}`. */
    async read() {
      const all = [];
      for (const [table, TableName] of Object.entries(tables)) {
        for await (const { Items } of paginateScan({ client: dynamodb }, { TableName })) {
          all.push(...Items.map((item) => ({ table, item })));
        }
      }
      for await (const { Contents = [] } of paginateListObjectsV2({ client: s3 }, { Bucket })) {
        for (const { Key } of Contents) {
          const { Body } = await s3.getObject({ Bucket, Key });
          // Unlike `transformToString`, this keeps a byte order mark.
          all.push({ path: Key, text: Buffer.from(await Body.transformToByteArray()).toString() });
        }
      }
      return all;
    },
    write: ({ table, item, path, text }) =>
      item
        ? dynamodb.putItem({ TableName: tables[table], Item: item })
        : s3.putObject({ Bucket, Key: path, Body: text }),
  };
}

/** The kinds of item, and the folders, that hold text matching `mark`. */
export function placesOf(stored, mark: RegExp): string[] {
  const place = ({ table, item, path }) => (table === 'inbox' ? table : (item?.pk.S ?? path).split(/[#/]/)[0]);
  return [...new Set<string>(stored.filter((each) => mark.test(JSON.stringify(each))).map(place))].sort();
}
