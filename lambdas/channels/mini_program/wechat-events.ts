import { createDecipheriv, hash } from 'node:crypto';
import { sameSignature } from '../providers/credentials.ts';
import { jsonIn } from '../providers/network.ts';
import { failedReceipt } from '../providers/outcomes.ts';
import type { Receipt, Received, Webhook } from '../providers/provider.ts';

type EventFields = (name: string) => string | undefined;

/** Reads either format that the console offers. The values wanted are ids and codes, which XML never escapes. */
function readPush(body: string): { field: EventFields; list: EventFields[] } {
  if (body.trimStart().startsWith('<')) {
    const inXml = (xml: string) => (name: string) => xml.match(`<${name}>(?:<!\\[CDATA\\[)?([^<\\]]*)`)?.[1];
    return { field: inXml(body), list: body.split('<List>').slice(1).map(inXml) };
  }
  const inJson = (object?: Record<string, unknown>) => (name: string) => {
    const value = object?.[name];
    return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
  };
  const push = jsonIn(body);
  // A list of one comes as a bare object.
  return { field: inJson(push), list: [push?.List ?? []].flat().map(inJson) };
}

/** The plain text is 16 random bytes, a length, the message and the app id, padded to 32 bytes. */
function decrypt(encrypted: string, encodingAesKey: string, appId: string): string | undefined {
  const key = Buffer.from(encodingAesKey, 'base64');
  const decipher = createDecipheriv('aes-256-cbc', key, key.subarray(0, 16)).setAutoPadding(false);
  const plain = decipher.update(encrypted, 'base64');
  if (plain.length < 20) return undefined;
  const end = 20 + plain.readUInt32BE(16);
  return plain.subarray(end, end + appId.length).toString() === appId ? plain.subarray(20, end).toString() : undefined;
}

function readEvent(body: string): Omit<Received, 'reply'> {
  const { field, list } = readPush(body);
  const address = field('FromUserName');
  // The same URL gets users' chat messages, whose text could imitate an event.
  if (!address || field('MsgType') !== 'event') return { receipts: [] };
  if (field('Event') === 'subscribe_msg_sent_event') {
    const receipt = (item: EventFields): Receipt => ({
      ...(item('ErrorCode') === '0' ? { kind: 'delivered' } : failedReceipt({}, item('ErrorCode'))),
      messageId: item('MsgID'),
      address,
    });
    return { receipts: list.map(receipt) };
  }
  if (!/^subscribe_msg_(popup|change)_event$/.test(field('Event') ?? '')) return { receipts: [] };
  const consents = list.flatMap((item) => {
    const [templateId, choice] = [item('TemplateId'), item('SubscribeStatusString')];
    // Declining a pop-up leaves earlier acceptances standing; only the settings page withdraws them.
    const counts = choice === 'accept' || (choice === 'reject' && field('Event') === 'subscribe_msg_change_event');
    return templateId && counts ? { address, templateId, granted: choice === 'accept' } : [];
  });
  return { receipts: [], consents };
}

export function receivePush(
  { appId, pushToken, encodingAesKey }: { appId: string; pushToken?: string; encodingAesKey?: string },
  { method, url, body }: Webhook,
): Received | undefined {
  if (!pushToken) return undefined;
  const query = new URL(url).searchParams;
  const signed = (parameter: string, ...more: string[]) => {
    const parts = [pushToken, query.get('timestamp'), query.get('nonce'), ...more];
    return sameSignature(query.get(parameter), hash('sha1', parts.sort().join('')));
  };
  if (method === 'GET')
    return signed('signature') ? { receipts: [], reply: new Response(query.get('echostr')) } : undefined;

  // Only encrypted mode signs the body, so an account that has the key accepts nothing less.
  let event: string | undefined;
  if (encodingAesKey) {
    const encrypted = readPush(body.toString()).field('Encrypt') ?? '';
    if (signed('msg_signature', encrypted)) event = decrypt(encrypted, encodingAesKey, appId);
  } else if (signed('signature')) {
    event = body.toString();
  }
  return event === undefined ? undefined : { ...readEvent(event), reply: new Response('success') };
}
