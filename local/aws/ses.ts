import { arn } from '../resource-types.ts';
import type { Stack } from '../template.ts';
import { forward } from '../wire.ts';
import { AwsError, notImplemented, readJsonCall, type Service } from './service.ts';

interface SendEmail {
  FromEmailAddress?: string;
  ConfigurationSetName?: string;
  Content?: { Raw?: unknown; Template?: { TemplateName?: string } };
}

/** Says what an SES v2 call needs from IAM and the template, and leaves the rest to the stand-in. */
export function createSes(stack: Stack, standIns: string): Service {
  const sets = stack.all('AWS::SES::ConfigurationSet').map(({ name }) => name);
  return (request) => {
    const pass = () => forward(`${standIns}/email.amazonaws.com${request.url}`, request);
    if (request.method === 'GET' && request.url === '/v2/email/account')
      return { action: 'GetAccount', input: {}, needs: [{ action: 'ses:GetAccount', resource: '*' }], run: pass };
    if (request.url !== '/v2/email/outbound-emails') throw notImplemented(`SES's ${request.url}`);
    const { input } = readJsonCall<SendEmail>(request);
    const { FromEmailAddress = '', ConfigurationSetName: set, Content } = input;
    const template = Content?.Template?.TemplateName;
    const resources = [
      `identity/${FromEmailAddress.replace(/.*<|>.*/g, '')}`,
      ...(set ? [`configuration-set/${set}`] : []),
      ...(template ? [`template/${template}`] : []),
    ];
    const action = Content?.Raw ? 'ses:SendRawEmail' : 'ses:SendEmail';
    return {
      action: 'SendEmail',
      input,
      needs: resources.map((resource) => ({ action, resource: arn('ses', resource, request.region) })),
      run() {
        if (set && !sets.includes(set)) throw new AwsError('NotFoundException', `No configuration set ${set}`, 404);
        return pass();
      },
    };
  };
}

/** SES publishes a receipt only if an event destination asks for its type. */
export function publishesReceipt(stack: Stack, detail: unknown): boolean {
  const plain = (type = '') => type.replace(/[ _]/g, '').toLowerCase();
  const type = plain((detail as { eventType?: string }).eventType);
  return stack
    .all<{ EventDestination: { MatchingEventTypes: string[] } }>('AWS::SES::ConfigurationSetEventDestination')
    .some(({ props }) => props.EventDestination.MatchingEventTypes.some((each) => plain(each) === type));
}
