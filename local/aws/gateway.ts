import { ACCOUNT, arn } from '../resource-types.ts';
import { StartupError, unsupported } from '../startup-error.ts';
import type { Stack } from '../template.ts';

export interface Cors {
  AllowOrigins?: string[];
  AllowMethods?: string[];
  AllowHeaders?: string[];
  ExposeHeaders?: string[];
  MaxAge?: number;
}

interface ApiProps {
  ProtocolType: string;
  RouteSelectionExpression?: string;
  CorsConfiguration?: Cors;
}

/** The stack's one API of this protocol, with its stage and its routes. */
export function readApi(stack: Stack, protocol: 'HTTP' | 'WEBSOCKET') {
  const [api, another] = stack
    .all<ApiProps>('AWS::ApiGatewayV2::Api')
    .filter(({ props }) => props.ProtocolType === protocol);
  if (another) unsupported(`a second ${protocol} API`);
  if (!api) return undefined;
  const parts = <P>(type: string) =>
    stack.all<P & { ApiId: string }>(`AWS::ApiGatewayV2::${type}`).filter(({ props }) => props.ApiId === api.ref);

  const [stage, ...stages] = parts('Stage').map(({ name }) => name);
  if (!stage || stages.length) unsupported(`an API without exactly one stage (${api.name})`);
  const integrations = parts<{ IntegrationType: string; IntegrationUri: string; RequestTemplates?: object }>(
    'Integration',
  );
  const routes = parts<{ RouteKey: string; Target: string }>('Route').map(({ ref, props }) => {
    const integration = integrations.find((each) => props.Target === `integrations/${each.ref}`);
    if (!integration) throw new StartupError(`The route ${props.RouteKey} has no integration.`);
    return { ref, key: props.RouteKey, integration };
  });
  return {
    props: api.props,
    stage,
    routes,
    parts,
    arn: (path: string) => arn('execute-api', `${api.ref}/${stage}/${path}`),
    context: { accountId: ACCOUNT, apiId: api.ref, stage },
  };
}

/** The last value of each parameter, or all of them joined by commas. */
export function queryParameters(query: string, repeated: 'last' | 'joined'): Record<string, string> | undefined {
  if (!query) return undefined;
  const parameters = new URLSearchParams(query);
  return Object.fromEntries(
    repeated === 'last' ? parameters : parameters.keys().map((name) => [name, parameters.getAll(name).join(',')]),
  );
}
