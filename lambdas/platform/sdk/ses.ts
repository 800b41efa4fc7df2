// Loaded with import(). Naming the exports lets the bundler drop the rest of the client.
export { SESv2Client, SendEmailCommand } from '@aws-sdk/client-sesv2';
