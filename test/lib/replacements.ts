import { isDeepStrictEqual } from 'node:util';

/**
 * What a deploy cannot change in place, by resource type: the `createOnlyProperties` and
 * `conditionalCreateOnlyProperties` of CloudFormation's resource schemas, and those with a comment.
 */
export const FIXED = {
  // Local indexes can be made only with their table.
  'AWS::DynamoDB::Table': ['TableName', 'ImportSourceSpecification', 'KeySchema', 'LocalSecondaryIndexes'],
  'AWS::S3::Bucket': ['BucketName', 'BucketNamePrefix', 'BucketNamespace'],
  // A change to either of the last two keeps the secret and gives it a new value, which is as bad.
  'AWS::SecretsManager::Secret': ['Name', 'GenerateSecretString', 'SecretString'],
  'AWS::Events::EventBus': ['Name'],
  'AWS::SQS::Queue': ['QueueName', 'FifoQueue'],
  'AWS::SNS::Topic': ['TopicName', 'FifoTopic'],
  'AWS::ApiGatewayV2::Api': ['ProtocolType'],
  'AWS::ApiGatewayV2::Stage': ['ApiId', 'StageName'],
  'AWS::ApiGatewayV2::DomainName': ['DomainName'],
};

const pick = (from, names: string[]) =>
  Object.fromEntries(names.filter((name) => name in from).map((name) => [name, from[name]]));

/**
 * The parts of a resource that must stay. Under `members` are a table's key attributes, global indexes and stream:
 * a deploy may add one, but can change one only by removing it.
 */
export function fixedPartsOf({ Type, Properties = {} }) {
  const { AttributeDefinitions = [], GlobalSecondaryIndexes = [], StreamSpecification } = Properties;
  const members = [
    ...AttributeDefinitions.map(({ AttributeName, AttributeType }) => [`attribute ${AttributeName}`, AttributeType]),
    ...GlobalSecondaryIndexes.map((index) => [`index ${index.IndexName}`, pick(index, ['KeySchema', 'Projection'])]),
    ...(StreamSpecification ? [['stream', StreamSpecification.StreamViewType]] : []),
  ];
  return { type: Type, properties: pick(Properties, FIXED[Type] ?? []), members: Object.fromEntries(members) };
}

/** Says what a deploy of a template's `resources` would replace, remove or fail to change among the `released` ones. */
export function replacements(released, resources): string[] {
  return released.flatMap(({ id, type, properties = {}, members = {} }) => {
    if (resources[id]?.Type !== type) return [`${id} is gone`];
    const now = fixedPartsOf(resources[id]);
    return [
      ...FIXED[type].filter((name) => !isDeepStrictEqual(now.properties[name], properties[name])),
      ...Object.keys(members).filter((name) => !isDeepStrictEqual(now.members[name], members[name])),
    ].map((name) => `${id} changes its ${name}`);
  });
}
