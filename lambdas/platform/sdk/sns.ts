// Loaded with import(). Naming the exports lets the bundler drop the rest of the client.
export { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
