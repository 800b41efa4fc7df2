// Loaded with import(). Naming the exports lets the bundler drop the rest of the client.
export { SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
