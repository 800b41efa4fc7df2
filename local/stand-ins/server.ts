import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DESCRIPTORS } from '../../lambdas/contract/vocabulary.ts';
import { aliyun } from './aliyun.ts';
import type { Match, Mode, Scripted, StandIns } from './controls.ts';
import { fcm } from './fcm.ts';
import { jpush } from './jpush.ts';
import { createQuotas } from './quota.ts';
import { sendgrid } from './sendgrid.ts';
import { ses } from './ses.ts';
import { sns } from './sns.ts';
import type { Published, SentItem, ServiceEvent, StandIn, StandInRequest } from './stand-in.ts';
import { twilio } from './twilio.ts';
import { wechat } from './wechat.ts';

export interface StandInOptions {
  /** Puts an event on the default bus, as SES does with its receipts. */
  putEvent(event: ServiceEvent): unknown;
  /** The clock that stamps `at`, in epoch milliseconds. */
  now?(): number;
}

async function readCall(request: IncomingMessage): Promise<StandInRequest> {
  return {
    method: request.method ?? 'GET',
    url: new URL(`https:/${request.url}`),
    headers: new Headers(request.headers as Record<string, string>),
    body: await text(request),
  };
}

function refuse({ refusals }: StandIn, how: Exclude<Scripted, 'ok' | 'hang' | 'drop'>): Response {
  if (typeof how === 'string') return (refusals[how] ?? refusals.bad_message)();
  return new Response(typeof how.body === 'string' ? how.body : JSON.stringify(how.body), how);
}

/** Serves every provider's wire protocol on one loopback port. `StandIns` describes the controls. */
export async function startStandIns({ putEvent, now = Date.now }: StandInOptions): Promise<StandIns> {
  const sent: SentItem[] = [];
  const refused: SentItem[] = [];
  const published: Published[] = [];
  const modes = new Map<string, Mode>();
  const quotas = createQuotas(now);
  let scripts: { match: Match; answer: Scripted }[] = [];
  let decide: ((item: SentItem) => Scripted) | undefined;
  const at = () => new Date(now()).toISOString();

  // Within a channel, this is the demo accounts' failover order.
  const standIns = [
    ses(() => quotas.usageOf('ses')),
    sendgrid(),
    twilio(),
    aliyun(),
    sns((message) => published.push({ ...message, at: at() })),
    jpush(),
    fcm(),
    wechat(),
  ];

  function named(provider: string): StandIn {
    const standIn = standIns.find(({ name }) => name === provider);
    if (!standIn) throw new Error(`There is no stand-in named ${provider}`);
    return standIn;
  }

  function nextAnswer(item: SentItem): Scripted {
    const index = scripts.findIndex(({ match }) =>
      Object.entries(match).every(([field, value]) => item[field as keyof Match] === value),
    );
    return (index >= 0 && scripts.splice(index, 1)[0]?.answer) || (decide?.(item) ?? 'ok');
  }

  async function answer(call: StandInRequest): Promise<Response | 'hang' | 'drop'> {
    const standIn = standIns.find(({ hosts }) => hosts.includes(call.url.host));
    if (!standIn) return new Response(`There is no stand-in for ${call.url.host}`, { status: 404 });
    const mode = standIn.outsideChannel?.(call) ? undefined : modes.get(standIn.name);
    if (mode?.latencyMs) await sleep(mode.latencyMs, undefined, { ref: false });
    const down = mode?.mode === 'down';

    const send = await standIn.serve(call);
    if (send instanceof Response) return down ? refuse(standIn, 'unavailable') : send;
    const item = { channel: standIn.channel, provider: standIn.name, ...send.item, at: at() };
    const how = down ? 'unavailable' : (quotas.refusalOf(item) ?? nextAnswer(item));
    if (how !== 'ok' && how !== 'hang' && how !== 'drop') {
      refused.push(item);
      return refuse(standIn, how);
    }
    sent.push(item);
    quotas.count(item);
    send.onAccepted?.();
    return how === 'ok' ? send.answer : how;
  }

  const server = createServer(async (request, response) => {
    const result = await readCall(request)
      .then(answer)
      .catch((error) => new Response(`Malformed request: ${error}`, { status: 400 }));
    if (result === 'drop') response.destroy();
    if (typeof result === 'string') return;
    response.writeHead(result.status, Object.fromEntries(result.headers)).end(await result.text());
  });
  // Closing an idle connection can race with a send on it, whose outcome would then be unknown.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    sent,
    refused,
    published,
    setMode(channel, mode) {
      for (const standIn of standIns) if (standIn.channel === channel) modes.set(standIn.name, mode);
    },
    isDown: (channel) => standIns.some((each) => each.channel === channel && modes.get(each.name)?.mode === 'down'),
    setProviderMode: (provider, mode) => void modes.set(named(provider).name, mode),
    setQuota: (provider, quota) => quotas.set(named(provider).name, quota),
    script: (match, ...answers) => void scripts.push(...answers.map((answer) => ({ match, answer }))),
    decide(answer) {
      decide = answer;
    },
    revokeTokens: (provider) => named(provider).revokeTokens?.(),
    async sendReceipt(item, kind, receiptUrl = '', about = item.to) {
      const receipt = named(item.provider).receipt?.(item, kind, receiptUrl, about);
      if (!receipt) throw new Error(`${item.provider} sends no "${kind}" receipt`);
      if (!(receipt instanceof Request)) return void (await putEvent(receipt));
      if (!['127.0.0.1', 'localhost', '[::1]'].includes(new URL(receipt.url).hostname)) {
        throw new Error('Stand-ins send receipts to loopback only');
      }
      return fetch(receipt, { redirect: 'manual' });
    },
    reset() {
      modes.clear();
      quotas.reset();
      scripts = [];
      decide = undefined;
    },
    demoAccounts(tenant) {
      const none = DESCRIPTORS.map(({ name }) => [name, []]);
      const accounts: ReturnType<StandIns['demoAccounts']> = Object.fromEntries(none);
      for (const { name, channel, demoAccount } of standIns) {
        accounts[channel].push({ id: name, provider: name, ...demoAccount(tenant) });
      }
      return accounts;
    },
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
