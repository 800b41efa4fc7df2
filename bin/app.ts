import { App, Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { BelfryStack } from '../lib/stack.ts';
import { bundleFunctions } from '../scripts/bundle.ts';

await bundleFunctions();

const app = new App();
new BelfryStack(app, app.node.tryGetContext('name') ?? 'Belfry');
if (app.node.tryGetContext('nag')) Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
app.synth();
