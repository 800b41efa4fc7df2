import { remember } from '../journal.ts';
import { ACCOUNT } from '../resource-types.ts';
import { StartupError, unsupported } from '../startup-error.ts';
import type { Stack } from '../template.ts';

type Many = string | string[];

interface PolicyDocument {
  Statement: {
    Effect: 'Allow' | 'Deny';
    Action?: Many;
    NotAction?: Many;
    Resource?: Many;
    NotResource?: Many;
    Principal?: '*' | Record<string, Many>;
    Condition?: Record<string, Record<string, Many>>;
  }[];
}

/** One permission that a request takes. */
export interface Need {
  action: string;
  resource: string;
  context?: Record<string, string>;
}

interface Rule {
  allows: boolean;
  applies(principal: string, need: Need): boolean;
}

export type Iam = ReturnType<typeof createIam>;

const ALWAYS: Record<string, string> = { 'aws:SecureTransport': 'true', 'aws:SourceAccount': ACCOUNT };

function glob(patterns: Many, flags = ''): RegExp {
  const sources = [patterns].flat().map((each) => each.replace(/[^\w*?]/g, '\\$&').replaceAll('?', '.'));
  return new RegExp(`^(?:${sources.join('|').replaceAll('*', '.*')})$`, `s${flags}`);
}

function condition(operator: string, key: string, expected: Many): (need: Need) => boolean {
  const name = operator.replace(/^For(AllValues|AnyValue):/, '');
  const values = [expected].flat().map(String);
  const pattern = ['StringLike', 'ArnLike', 'ArnEquals'].includes(name) ? glob(values) : undefined;
  if (!pattern && name !== 'StringEquals' && name !== 'Bool') unsupported(`the IAM condition ${operator}`);
  if (
    !(
      key in ALWAYS ||
      ['aws:SourceArn', 'aws:CalledViaLast', 'events:source', 'events:detail-type', 's3:prefix'].includes(key)
    )
  ) {
    unsupported(`the IAM condition key ${key}`);
  }
  return ({ context }) => {
    const actual = context?.[key] ?? ALWAYS[key];
    if (actual === undefined) return operator.startsWith('ForAllValues:');
    return pattern ? pattern.test(actual) : values.includes(actual);
  };
}

function compile({ Statement }: PolicyDocument): Rule[] {
  return Statement.map(({ Effect, Action, NotAction, Resource, NotResource, Principal = '*', Condition = {} }) => {
    const actions = glob(Action ?? NotAction ?? [], 'i');
    const resources = glob(Resource ?? NotResource ?? '*');
    const principals = glob(Principal === '*' ? '*' : Object.values(Principal).flat());
    const conditions = Object.entries(Condition).flatMap(([operator, keys]) =>
      Object.entries(keys).map(([key, expected]) => condition(operator, key, expected)),
    );
    return {
      allows: Effect === 'Allow',
      applies: (principal, need) =>
        actions.test(need.action) === !NotAction &&
        resources.test(need.resource) === !NotResource &&
        principals.test(principal) &&
        conditions.every((holds) => holds(need)),
    };
  });
}

/** Evaluates the template's policies. A principal is a role's ARN or a service's name. */
export function createIam(stack: Stack) {
  /** By the ARN of the role or resource that the policy is attached to. */
  const identityRules = new Map<string, Rule[]>();
  const resourceRules = new Map<string, Rule[]>();
  const attach = (rules: Map<string, Rule[]>, to: string, document: PolicyDocument) =>
    rules.set(to, [...(rules.get(to) ?? []), ...compile(document)]);
  const policies = (type: string) => stack.all<{ PolicyDocument: PolicyDocument } & Record<string, Many>>(type);

  const shared = [...policies('AWS::IAM::Policy'), ...policies('AWS::IAM::ManagedPolicy')];
  for (const { name, arn, props } of stack.all<{
    AssumeRolePolicyDocument: PolicyDocument;
    ManagedPolicyArns?: string[];
    Policies?: { PolicyDocument: PolicyDocument }[];
  }>('AWS::IAM::Role')) {
    const { AssumeRolePolicyDocument, ManagedPolicyArns = [], Policies = [] } = props;
    for (const managed of ManagedPolicyArns) {
      const known = managed.endsWith('/AWSLambdaBasicExecutionRole') || shared.some(({ ref }) => ref === managed);
      if (!known) unsupported(`the managed policy ${managed}`);
    }
    const own = shared.filter((each) => each.props.Roles?.includes(name) || ManagedPolicyArns.includes(each.ref));
    for (const each of [...Policies, ...own.map(({ props }) => props)]) attach(identityRules, arn, each.PolicyDocument);
    attach(resourceRules, arn, AssumeRolePolicyDocument);
  }

  for (const [type, policyType, property] of [
    ['AWS::SQS::Queue', 'AWS::SQS::QueuePolicy', 'Queues'],
    ['AWS::SNS::Topic', 'AWS::SNS::TopicPolicy', 'Topics'],
    ['AWS::S3::Bucket', 'AWS::S3::BucketPolicy', 'Bucket'],
  ] as const) {
    for (const { ref, arn } of stack.all(type)) {
      const attached = policies(policyType).filter(({ props }) => [props[property]].flat().includes(ref));
      for (const { props } of attached) attach(resourceRules, arn, props.PolicyDocument);
    }
  }

  type Permission = { Action: string; FunctionName: string; Principal: string; SourceArn?: string };
  for (const { name, arn } of stack.all('AWS::Lambda::Function')) {
    for (const { props } of stack.all<Permission>('AWS::Lambda::Permission')) {
      if (props.FunctionName !== name && props.FunctionName !== arn) continue;
      const Condition = props.SourceArn ? { ArnLike: { 'aws:SourceArn': props.SourceArn } } : undefined;
      const Principal = { Service: props.Principal };
      attach(resourceRules, arn, { Statement: [{ Effect: 'Allow', Action: props.Action, Principal, Condition }] });
    }
  }

  const denied: string[] = [];
  /** Says why `principal` may not do this, or nothing if it may. */
  function refusal(principal: string, need: Need): string | undefined {
    const owner = need.action.startsWith('s3:') ? need.resource.replace(/\/.*/s, '') : need.resource;
    const rules = [...(identityRules.get(principal) ?? []), ...(resourceRules.get(owner) ?? [])];
    const applying = rules.filter((rule) => rule.applies(principal, need));
    if (applying.length && applying.every((rule) => rule.allows)) return undefined;
    const reason = `${principal} is not authorized to perform: ${need.action} on resource: ${need.resource}`;
    remember(denied, reason);
    return reason;
  }

  return {
    denied,
    refusal,
    /** For the permissions that AWS checks during a deploy. */
    demand(principal: string, actions: string[], resource: string, context?: Need['context']): void {
      for (const action of actions) {
        const reason = refusal(principal, { action, resource, context });
        if (reason) throw new StartupError(reason);
      }
    },
  };
}
