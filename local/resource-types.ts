export const REGION = 'us-east-1';
export const ACCOUNT = '000000000000';

export const arn = (service: string, resource: string, region = REGION) =>
  `arn:aws:${service}:${region}:${ACCOUNT}:${resource}`;

export interface ResourceType {
  /**
   * The properties that are implemented, or that change nothing on one machine. `A.B` allows only B inside A (or
   * inside each entry of A), and `A=x` only that value.
   */
  properties: string;
  /** The property that sets the physical name. */
  namedBy?: string;
  /** What `Ref` and `Fn::GetAtt` give. `Ref` is the name unless it is listed. */
  attributes?(name: string, origin: string): Record<string, string>;
}

/** Every resource type that the runtime accepts. */
export const RESOURCE_TYPES: Record<string, ResourceType> = {
  'AWS::ApiGatewayV2::Api': {
    properties: `Name ProtocolType RouteSelectionExpression CorsConfiguration.AllowHeaders CorsConfiguration.MaxAge
      CorsConfiguration.AllowMethods CorsConfiguration.AllowOrigins CorsConfiguration.ExposeHeaders`,
    attributes: (name) => ({ ApiId: name, ApiEndpoint: `https://${name}.execute-api.${REGION}.amazonaws.com` }),
  },
  'AWS::ApiGatewayV2::Integration': {
    properties: `ApiId IntegrationType=AWS_PROXY IntegrationType=MOCK IntegrationUri PayloadFormatVersion=2.0
      RequestTemplates TemplateSelectionExpression`,
  },
  'AWS::ApiGatewayV2::IntegrationResponse': {
    properties: 'ApiId IntegrationId IntegrationResponseKey=$default ResponseTemplates TemplateSelectionExpression',
  },
  'AWS::ApiGatewayV2::Route': {
    properties: 'ApiId AuthorizationType=NONE RouteKey RouteResponseSelectionExpression Target',
  },
  'AWS::ApiGatewayV2::RouteResponse': { properties: 'ApiId RouteId RouteResponseKey=$default' },
  'AWS::ApiGatewayV2::Stage': {
    properties: 'ApiId AutoDeploy=true StageName AccessLogSettings DefaultRouteSettings RouteSettings',
    namedBy: 'StageName',
  },
  'AWS::CDK::Metadata': { properties: '*' },
  'AWS::CloudWatch::Alarm': { properties: '*', attributes: (name) => ({ Arn: arn('cloudwatch', `alarm:${name}`) }) },
  'AWS::CloudWatch::Dashboard': { properties: '*' },
  'AWS::DynamoDB::Table': {
    properties: `AttributeDefinitions KeySchema BillingMode=PAY_PER_REQUEST GlobalSecondaryIndexes LocalSecondaryIndexes
      TimeToLiveSpecification StreamSpecification.StreamViewType PointInTimeRecoverySpecification SSESpecification
      DeletionProtectionEnabled`,
    namedBy: 'TableName',
    attributes: (name) => ({
      Arn: arn('dynamodb', `table/${name}`),
      StreamArn: arn('dynamodb', `table/${name}/stream/local`),
    }),
  },
  'AWS::Events::EventBus': {
    properties: '',
    namedBy: 'Name',
    attributes: (name) => ({ Name: name, Arn: arn('events', `event-bus/${name}`) }),
  },
  'AWS::Events::Rule': {
    properties: `EventBusName EventPattern State=ENABLED Targets.Id Targets.Arn Targets.DeadLetterConfig
      Targets.RetryPolicy Targets.SqsParameters`,
    namedBy: 'Name',
    attributes: (name) => ({ Arn: arn('events', `rule/${name}`) }),
  },
  'AWS::IAM::ManagedPolicy': {
    properties: 'PolicyDocument Roles Path',
    attributes: (name) => ({ Ref: arn('iam', `policy/${name}`, '') }),
  },
  'AWS::IAM::Policy': { properties: 'PolicyDocument PolicyName Roles' },
  'AWS::IAM::Role': {
    properties: 'AssumeRolePolicyDocument ManagedPolicyArns Policies',
    attributes: (name) => ({ Arn: arn('iam', `role/${name}`, '') }),
  },
  'AWS::Lambda::EventInvokeConfig': {
    properties: 'FunctionName Qualifier MaximumRetryAttempts=0 MaximumEventAgeInSeconds',
  },
  'AWS::Lambda::EventSourceMapping': {
    properties: `EventSourceArn FunctionName BatchSize MaximumBatchingWindowInSeconds ScalingConfig.MaximumConcurrency
      FunctionResponseTypes FilterCriteria StartingPosition=TRIM_HORIZON BisectBatchOnFunctionError
      MaximumRetryAttempts MaximumRecordAgeInSeconds DestinationConfig.OnFailure`,
  },
  'AWS::Lambda::Function': {
    properties: `Code.S3Bucket Code.S3Key Handler Runtime=nodejs24.x Architectures Environment MemorySize Timeout Role
      LoggingConfig RecursiveLoop`,
    namedBy: 'FunctionName',
    attributes: (name) => ({ Arn: arn('lambda', `function:${name}`) }),
  },
  'AWS::Lambda::Permission': { properties: 'Action=lambda:InvokeFunction FunctionName Principal SourceArn' },
  'AWS::Logs::LogGroup': {
    properties: 'RetentionInDays',
    namedBy: 'LogGroupName',
    attributes: (name) => ({ Arn: arn('logs', `log-group:${name}:*`) }),
  },
  'AWS::Logs::MetricFilter': { properties: '*' },
  'AWS::S3::Bucket': {
    properties: `BucketEncryption PublicAccessBlockConfiguration OwnershipControls CorsConfiguration
      LifecycleConfiguration VersioningConfiguration`,
    namedBy: 'BucketName',
    attributes: (name) => ({ Arn: `arn:aws:s3:::${name}`, RegionalDomainName: `${name}.s3.${REGION}.amazonaws.com` }),
  },
  'AWS::S3::BucketPolicy': { properties: 'Bucket PolicyDocument' },
  'AWS::Scheduler::Schedule': {
    properties: `ScheduleExpression ScheduleExpressionTimezone FlexibleTimeWindow.Mode=OFF State=ENABLED Target.Arn
      Target.RoleArn Target.Input Target.RetryPolicy`,
  },
  'AWS::SecretsManager::Secret': {
    properties: 'GenerateSecretString.PasswordLength GenerateSecretString.ExcludePunctuation=true',
    namedBy: 'Name',
    attributes: (name) => ({ Ref: arn('secretsmanager', `secret:${name}`) }),
  },
  'AWS::SES::ConfigurationSet': { properties: 'DeliveryOptions ReputationOptions SuppressionOptions', namedBy: 'Name' },
  'AWS::SES::ConfigurationSetEventDestination': {
    properties: `ConfigurationSetName EventDestination.Enabled=true EventDestination.EventBridgeDestination
      EventDestination.MatchingEventTypes`,
  },
  'AWS::SNS::Topic': {
    properties: 'DisplayName',
    namedBy: 'TopicName',
    attributes: (name) => ({ Ref: arn('sns', name), TopicArn: arn('sns', name), TopicName: name }),
  },
  'AWS::SNS::TopicPolicy': { properties: 'PolicyDocument Topics' },
  'AWS::SQS::Queue': {
    properties: 'VisibilityTimeout MessageRetentionPeriod RedrivePolicy SqsManagedSseEnabled',
    namedBy: 'QueueName',
    attributes(name, origin) {
      const url = `${origin}/${ACCOUNT}/${name}`;
      return { Ref: url, QueueUrl: url, QueueName: name, Arn: arn('sqs', name) };
    },
  },
  'AWS::SQS::QueuePolicy': { properties: 'PolicyDocument Queues' },
};
