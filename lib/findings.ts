import { Aspects, Stack, Validations } from 'aws-cdk-lib';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import { Construct, type IConstruct } from 'constructs';

/** Accepts one of cdk-nag's AwsSolutions findings on one construct. */
export function acknowledge(scope: IConstruct, rule: string, reason: string): void {
  Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}

/** Accepts one wildcard resource in a role's policies, and no other. */
export function acknowledgeWildcard({ grantPrincipal: role }: IGrantable, arn: string, reason: string): void {
  if (!Construct.isConstruct(role)) return;
  // The finding spells out logical ids, which are not final until synthesis.
  Aspects.of(role).add({
    visit(node) {
      if (node === role) acknowledge(role, `IAM5[Resource::${spell(Stack.of(role).resolve(arn))}]`, reason);
    },
  });
}

type Resolved = string | { Ref?: string; 'Fn::GetAtt'?: string[]; 'Fn::Join'?: [string, Resolved[]] };

function spell(value: Resolved): string {
  if (typeof value === 'string') return value;
  const join = value['Fn::Join'];
  return join ? join[1].map(spell).join(join[0]) : `<${value.Ref ?? value['Fn::GetAtt']?.join('.')}>`;
}
