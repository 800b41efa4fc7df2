import { createHmac, hash, randomUUID } from 'node:crypto';
import * as z from 'zod';
import { pasted, secretText } from '../providers/credentials.ts';
import { callProvider, entriesOf } from '../providers/network.ts';
import { cannotCarry, type ErrorCodes, failedReceipt, refusal } from '../providers/outcomes.ts';
import type { Provider, Receipt } from '../providers/provider.ts';

const HOST = 'dysmsapi.aliyuncs.com';

const settings = z.strictObject({
  accessKeyId: pasted(/^[A-Za-z0-9]{8,64}$/, '8 to 64 letters and digits'),
  signName: pasted(/^[^\p{C}【】]{1,64}$/u, 'an approved signature of up to 64 characters, without its brackets'),
});
const secrets = z.strictObject({ accessKeySecret: secretText });

const isv = (names: string) => names.split(/\s+/).map((name) => `isv.${name}`);

// MOBILE_NOT_ON_SERVICE and INVALID_NUMBER cover phones that are only switched off, so they suppress nothing.
const CODES: ErrorCodes = {
  retry: ['isp.SYSTEM_ERROR', 'isp.GATEWAY_ERROR', 'SignatureNonceUsed'],
  throttled: ['Throttling', 'Throttling.User'],
  recipientLimit: isv('BUSINESS_LIMIT_CONTROL'),
  providerFault: [
    ...isv(`AMOUNT_NOT_ENOUGH OUT_OF_SERVICE ACCOUNT_ABNORMAL DAY_LIMIT_CONTROL MONTH_LIMIT_CONTROL DENY_IP_RANGE
      PRODUCT_UN_SUBSCRIPT PRODUCT_UNSUBSCRIBE ACCOUNT_NOT_EXISTS SECURITY_FROZEN_ACCOUNT SMS_SIGN_ILLEGAL
      SMS_SIGNATURE_ILLEGAL`),
    'isp.RAM_PERMISSION_DENY',
    'SignatureDoesNotMatch',
    'InvalidTimeStamp.Expired',
  ],
  cannotCarry: isv('SMS_TEMPLATE_ILLEGAL'),
  badMessage: isv(`INVALID_PARAMETERS INVALID_JSON_PARAM TEMPLATE_MISSING_PARAMETERS TEMPLATE_PARAMS_ILLEGAL
    PARAM_LENGTH_LIMIT PARAM_NOT_SUPPORT_URL SMS_CONTENT_ILLEGAL`),
  deadAddress: isv('MOBILE_NUMBER_ILLEGAL'),
  noConsent: ['MOBILE_IN_BLACK', 'USER_REJECT'],
  noMarketing: isv('BLACK_KEY_CONTROL_LIMIT CUSTOMER_REFUSED'),
};

const sorted = (fields: Record<string, string>) => Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1));

/** RFC 3986, which escapes five characters that encodeURIComponent leaves. */
export function canonicalQuery(query: Record<string, string>): string {
  const encode = (text: string) =>
    encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return sorted(query)
    .map(([name, value]) => `${name}=${encode(value)}`)
    .join('&');
}

const EMPTY_BODY_HASH = hash('sha256', '');

/** The V3 Authorization header of a POST to `/` with no body. */
export function authorization(keyId: string, secret: string, query: string, headers: Record<string, string>): string {
  const signed = sorted(headers);
  const names = signed.map(([name]) => name).join(';');
  const lines = signed.map(([name, value]) => `${name}:${value}\n`).join('');
  const request = ['POST', '/', query, lines, names, EMPTY_BODY_HASH].join('\n');
  const signature = createHmac('sha256', secret).update(`ACS3-HMAC-SHA256\n${hash('sha256', request)}`);
  return `ACS3-HMAC-SHA256 Credential=${keyId},SignedHeaders=${names},Signature=${signature.digest('hex')}`;
}

// Aliyun takes numbers with no plus sign, and +1 312 555 0143 would then be a stranger's mainland mobile. So a +1
// number is dialled with 00, and its OutId is marked so that the report's number can be read too.
const NORTH_AMERICA_MARK = '.1';

const report = z.object({
  phone_number: z.string(),
  success: z.boolean(),
  err_code: z.string().nullish(),
  biz_id: z.string().nullish(),
  out_id: z.string().nullish(),
});

function readReport({ phone_number, success, err_code, biz_id, out_id }: z.infer<typeof report>): Receipt {
  const mainland = /^1\d{10}$/.test(phone_number) && !out_id?.endsWith(NORTH_AMERICA_MARK);
  return {
    ...(success ? { kind: 'delivered' } : failedReceipt(CODES, err_code)),
    reference: out_id?.split('.')[0] || undefined,
    messageId: biz_id ?? undefined,
    address: phone_number.replace(/^(\+|00)?/, mainland ? '+86' : '+'),
  };
}

export const aliyun: Provider<'sms', z.infer<typeof settings>, z.infer<typeof secrets>> = {
  name: 'aliyun',
  channel: 'sms',
  settings,
  secrets,
  perMinute: 1000,

  async send({ settings: { accessKeyId, signName }, secrets: { accessKeySecret } }, { to, content, reference }) {
    if (!content.templateId) return cannotCarry('missing_template_id');
    const northAmerica = to.startsWith('+1');
    const query = canonicalQuery({
      PhoneNumbers: to.replace('+', northAmerica ? '00' : ''),
      SignName: signName,
      TemplateCode: content.templateId.toWellFormed(),
      TemplateParam: JSON.stringify(content.variables ?? {}),
      OutId: northAmerica ? reference + NORTH_AMERICA_MARK : reference,
    });
    const signed = {
      'x-acs-action': 'SendSms',
      'x-acs-version': '2017-05-25',
      'x-acs-date': new Date().toISOString().replace(/\.\d+/, ''),
      'x-acs-signature-nonce': randomUUID(),
      'x-acs-content-sha256': EMPTY_BODY_HASH,
    };
    const headers = {
      ...signed,
      accept: 'application/json',
      authorization: authorization(accessKeyId, accessKeySecret, query, { ...signed, host: HOST }),
    };
    const answer = await callProvider(`https://${HOST}/?${query}`, { headers });
    if ('kind' in answer) return answer;
    if (answer.json?.Code === 'OK') return { kind: 'sent', messageId: answer.json.BizId };
    return refusal(CODES, answer.json?.Code, answer.status);
  },

  // Reports are not signed: the secret in the URL is all that vouches for them.
  receive: (_account, { body }) => ({
    receipts: entriesOf(body, report).map(readReport),
    reply: Response.json({ code: 0, msg: 'ok' }),
  }),
};
