// Loaded with import(). Naming the exports lets the bundler drop the rest of the client.
export { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
