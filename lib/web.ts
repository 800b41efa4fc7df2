import { type HttpApi, HttpMethod } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { Construct } from 'constructs';
import type { FileStorage } from './files.ts';
import { Handler } from './function.ts';

const PATHS = ['/inbox.js', '/inbox-preferences.js', '/inbox-client.js', '/console', '/console/{file}'];

/** Serves the inbox element and the console from the API's own origin, so that there is nothing else to host. */
export class Web extends Construct {
  constructor(scope: Construct, id: string, api: HttpApi, { bucket }: FileStorage) {
    super(scope, id);
    const { fn } = new Handler(this, 'Files', {
      bundle: 'web',
      timeoutSeconds: 10,
      access: { BUCKET_ORIGIN: { value: `https://${bucket.bucketRegionalDomainName}` } },
    });
    const integration = new HttpLambdaIntegration('Web', fn);
    for (const path of PATHS) api.addRoutes({ path, methods: [HttpMethod.GET, HttpMethod.HEAD], integration });
  }
}
