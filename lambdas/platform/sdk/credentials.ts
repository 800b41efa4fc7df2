// The bundles use this in place of the SDK's chain of providers. Lambda hands a role's credentials over in the environment.
export { fromEnv as defaultProvider } from '@aws-sdk/credential-provider-env';
