import { createHmac, hash, randomInt, randomUUID } from 'node:crypto';
import { derive } from './credentials.ts';
import { describeTemplate, type StandIn, type StandInReceiptKind, type StandInRequest } from './stand-in.ts';

const error = (Code: string, status = 200) =>
  Response.json({ Code, Message: Code, RequestId: randomUUID() }, { status });

const secretOf = (keyId: string) => derive('aliyun secret', keyId, 30);

const percentEncode = (text: string) =>
  text.replace(/[^\w.~-]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));

/** Gives the access key id of a correctly signed call. */
function signer({ method, url, headers, body }: StandInRequest): string | undefined {
  const [, keyId = '', names = '', signature] =
    headers.get('authorization')?.match(/^ACS3-HMAC-SHA256 Credential=(\w+),SignedHeaders=(.+),Signature=(\w+)$/) ?? [];
  const signed = names.split(';');
  const mustBeSigned = [...headers.keys()].filter((name) => name === 'host' || name.startsWith('x-acs-'));
  if (!mustBeSigned.every((name) => signed.includes(name))) return undefined;
  const query = [...url.searchParams.keys()]
    .sort()
    .map((key) => `${key}=${percentEncode(url.searchParams.get(key) ?? '')}`);
  const lines = signed.map((name) => `${name}:${name === 'host' ? url.host : headers.get(name)}`);
  const canonical = [method, url.pathname, query.join('&'), ...lines, '', names, hash('sha256', body)].join('\n');
  const expected = createHmac('sha256', secretOf(keyId)).update(`ACS3-HMAC-SHA256\n${hash('sha256', canonical)}`);
  return expected.digest('hex') === signature ? keyId : undefined;
}

const REPORT_CODES: Partial<Record<StandInReceiptKind, string>> = {
  delivered: 'DELIVERED',
  failed: 'MOBILE_NOT_ON_SERVICE',
  bounce: 'isv.MOBILE_NUMBER_ILLEGAL',
  stop: 'USER_REJECT',
};

export function aliyun(): StandIn {
  const outIds = new Map<string, string | undefined>();
  return {
    name: 'aliyun',
    channel: 'sms',
    hosts: ['dysmsapi.aliyuncs.com'],

    demoAccount(tenant) {
      const accessKeyId = `DEMO${derive('aliyun', tenant, 20)}`;
      return { settings: { accessKeyId, signName: tenant }, secrets: { accessKeySecret: secretOf(accessKeyId) } };
    },

    serve(call) {
      const account = signer(call);
      if (!account) return error('SignatureDoesNotMatch', 400);
      if (call.headers.get('x-acs-action') !== 'SendSms') return error('InvalidAction.NotFound', 404);
      const query = Object.fromEntries(call.url.searchParams);
      const { PhoneNumbers = '', SignName: from, TemplateCode: templateId, TemplateParam = '{}', OutId } = query;
      if (!/^\d{7,17}$/.test(PhoneNumbers)) return error('isv.MOBILE_NUMBER_ILLEGAL');
      if (!from) return error('isv.SMS_SIGNATURE_ILLEGAL');
      if (!templateId) return error('isv.SMS_TEMPLATE_ILLEGAL');
      const variables = JSON.parse(TemplateParam);
      const values = Object.values(variables);
      if (values.some((value) => typeof value !== 'string')) return error('isv.INVALID_JSON_PARAM');
      if (values.some((value) => String(value).length > 35)) return error('isv.PARAM_LENGTH_LIMIT');
      const to = /^1\d{10}$/.test(PhoneNumbers) ? `+86${PhoneNumbers}` : `+${PhoneNumbers.replace(/^00/, '')}`;
      const text = `【${from}】${describeTemplate(templateId, variables)}`;
      const messageId = `${randomInt(2 ** 47)}^0`;
      return {
        item: { to, from, account, text, templateId, variables, reference: OutId?.split('.')[0], messageId },
        answer: Response.json({ Code: 'OK', Message: 'OK', BizId: messageId, RequestId: randomUUID() }),
        onAccepted: () => outIds.set(messageId, OutId),
      };
    },

    refusals: {
      unavailable: () => error('ServiceUnavailable', 503),
      retry: () => error('Throttling.User'),
      recipient_limit: () => error('isv.BUSINESS_LIMIT_CONTROL'),
      provider_fault: () => error('isv.AMOUNT_NOT_ENOUGH'),
      bad_message: () => error('isv.TEMPLATE_MISSING_PARAMETERS'),
      dead_address: () => error('isv.MOBILE_NUMBER_ILLEGAL'),
      no_consent: () => error('isv.BLACK_KEY_CONTROL_LIMIT'),
    },

    receipt({ to, messageId }, kind, receiptUrl) {
      if (!REPORT_CODES[kind]) return undefined;
      const report = {
        phone_number: to.replace(/^\+(86)?/, ''),
        success: kind === 'delivered',
        err_code: REPORT_CODES[kind],
        sms_size: '1',
        biz_id: messageId,
        out_id: outIds.get(messageId),
      };
      const headers = { 'content-type': 'application/json' };
      return new Request(receiptUrl, { method: 'POST', headers, body: JSON.stringify([report]) });
    },
  };
}
