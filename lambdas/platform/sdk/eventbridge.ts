// Loaded with import(). Naming the exports lets the bundler drop the rest of the client.
export { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
