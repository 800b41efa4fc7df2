import { DomainName } from 'aws-cdk-lib/aws-apigatewayv2';
import { ARecord, RecordTarget } from 'aws-cdk-lib/aws-route53';
import { ApiGatewayv2DomainProperties } from 'aws-cdk-lib/aws-route53-targets';
import type { Construct } from 'constructs';
import type { DomainProps } from './props.ts';

/** One of the custom domain's names, with its DNS record if the zone is known. Without that name, nothing. */
export function addDomain(scope: Construct, domain: DomainProps | undefined, which: 'name' | 'socketName') {
  const name = domain?.[which];
  if (!name) return undefined;
  const domainName = new DomainName(scope, 'Domain', { domainName: name, certificate: domain.certificate });
  if (domain.hostedZone) {
    const target = new ApiGatewayv2DomainProperties(domainName.regionalDomainName, domainName.regionalHostedZoneId);
    // The last dot keeps the zone's name from being added to one that is known only at deploy time.
    new ARecord(scope, 'Record', {
      zone: domain.hostedZone,
      recordName: `${name}.`,
      target: RecordTarget.fromAlias(target),
    });
  }
  return { name, mapping: { domainName } };
}

/** An account's own limit on bursts is half of its limit on the rate, and a stage may exceed neither. */
export const throttleAt = (rateLimit: number) => ({ rateLimit, burstLimit: Math.floor(rateLimit / 2) });
