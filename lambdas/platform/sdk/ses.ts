// Loaded with import(). Naming the exports lets the bundler drop the rest of the client.
export { GetAccountCommand, SESv2Client, SendEmailCommand } from '@aws-sdk/client-sesv2';
