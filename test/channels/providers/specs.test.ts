import { existsSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { beforeEach, expect, test } from 'vitest';
import { sendgrid } from '../../../lambdas/channels/email/sendgrid.ts';
import { useStandIns } from './rig.ts';

const SPECS = new URL('../../../../shared/specs/', import.meta.url);
const spec = (file) => JSON.parse(readFileSync(new URL(file, SPECS), 'utf8'));

const rig = useStandIns();
const everything = () => ({
  priority: 'high',
  unsubscribeUrl: 'https://api.example.com/u',
  expiresAt: Date.now() + 60_000,
});

beforeEach(({ skip }) => {
  if (existsSync(SPECS)) return;
  const message = "the vendors' specs are not in ../shared/specs";
  if (process.env.CI === 'true') throw new Error(message);
  skip(message);
});

/** Closes every object, since the specs would otherwise let a misspelt field through. */
function closed(schema) {
  return JSON.parse(JSON.stringify(schema), (_key, node) =>
    node?.type === 'object' && node.properties ? { additionalProperties: false, ...node } : node,
  );
}

function expectToMatch(schema, request, options = {}) {
  const validate = new Ajv({ strict: false, validateFormats: false, ...options }).compile(closed(schema));
  validate(request);
  expect(validate.errors).toBeNull();
  expect(validate({ ...request, misspelt: 1 })).toBe(false);
}

const withFiles = {
  content: { subject: 'Hi', text: 'Hi', cc: ['cc@example.com'], bcc: ['bcc@example.com'] },
  attachments: [{ filename: 'a.pdf', contentType: 'application/pdf', bytes: Buffer.from('a') }],
};

test.each([withFiles, {}, { content: { templateId: 'd-1', variables: { name: 'Li' } } }])(
  "a SendGrid request matches SendGrid's OpenAPI spec (%#)",
  async (changes) => {
    const { paths, components, servers } = spec('sendgrid-mail-v3.openapi.json');
    const account = rig.account('sendgrid', { settings: { fromName: 'Shop', replyTo: 'help@example.com' } });
    await rig.send('sendgrid', { ...everything(), ...changes }, account);
    const [{ url, body }] = rig.calls;
    expect(servers.map((server) => server.url)).toContain(url.origin);
    const bodyName = paths[url.pathname].post.requestBody.$ref.split('/').at(-1);
    const { schema } = components.requestBodies[bodyName].content['application/json'];
    expectToMatch({ ...schema, components: { schemas: components.schemas } }, JSON.parse(body));
  },
);

test("a Twilio request matches Twilio's OpenAPI spec", async () => {
  const account = rig.account('twilio', { settings: { messagingServiceSid: `MG${'0'.repeat(32)}` } });
  await rig.send('twilio', everything(), account);
  const [{ url, body }] = rig.calls;
  const { paths, components } = spec('twilio-messages.openapi.json');
  const { post } = paths[url.pathname.replace(account.settings.accountSid, '{AccountSid}')];
  const { schema } = post.requestBody.content['application/x-www-form-urlencoded'];
  expectToMatch({ ...schema, components }, Object.fromEntries(body), { coerceTypes: true });
});

test.each(['low', 'high'])("an FCM request of %s priority matches Google's discovery document", async (priority) => {
  const { schemas, resources, rootUrl } = spec('fcm-v1.discovery.json');
  const account = rig.account('fcm');
  await rig.send('fcm', { ...everything(), priority }, account);
  const { url, body } = rig.calls.at(-1);
  const { flatPath, request } = resources.projects.resources.messages.methods.send;
  expect(url.href).toBe(rootUrl + flatPath.replace('{projectsId}', account.settings.projectId));
  // The discovery format is JSON Schema but for its ids, its bare references and the type "any".
  const $defs = JSON.parse(JSON.stringify(schemas), (key, value) => {
    if (typeof value !== 'string') return value;
    if (key === '$ref') return `#/$defs/${value}`;
    return key === 'id' || value === 'any' ? undefined : value;
  });
  expectToMatch({ $defs, $ref: `#/$defs/${request.$ref}` }, JSON.parse(body));
});

test("SendGrid's published event verifies, and does not without its closing line break", () => {
  const { publicKey, signature, timestamp, body } = spec('signature-vectors.json').sendgridEventWebhook;
  const headers = new Headers({
    'X-Twilio-Email-Event-Webhook-Signature': signature,
    'X-Twilio-Email-Event-Webhook-Timestamp': timestamp,
  });
  const account = rig.account('sendgrid', { settings: { webhookKey: publicKey } });
  const receive = (text) => sendgrid.receive(account, { headers, body: Buffer.from(text) });
  expect(receive(body).receipts).toMatchObject([{ kind: 'dead_address', address: 'hello@world.com' }]);
  expect(receive(body.trimEnd())).toBeUndefined();
});
