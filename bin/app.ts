import { App, Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { BelfryStack } from '../lib/stack.ts';
import { bundleFunctions } from '../scripts/bundle.ts';

await bundleFunctions();

const app = new App();
/** An object in cdk.json, and JSON text on the command line. */
const props = app.node.tryGetContext('belfry');
new BelfryStack(app, app.node.tryGetContext('name') ?? 'Belfry', {
  // The China Regions get a template of their own.
  env: { region: process.env.CDK_DEFAULT_REGION },
  belfry: typeof props === 'string' ? JSON.parse(props) : props,
});
if (String(app.node.tryGetContext('nag')) === 'true') Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
app.synth();
