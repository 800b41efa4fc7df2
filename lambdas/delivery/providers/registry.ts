import { aliyun } from './aliyun.ts';
import { fcm } from './fcm.ts';
import { jpush } from './jpush.ts';
import type { Provider } from './provider.ts';
import { sendgrid } from './sendgrid.ts';
import { ses } from './ses.ts';
import { sns } from './sns.ts';
import { twilio } from './twilio.ts';
import { wechat } from './wechat.ts';

export const PROVIDERS: Provider[] = [
  // Email
  ses,
  sendgrid,
  // SMS
  aliyun,
  twilio,
  sns,
  // App push
  jpush,
  fcm,
  // Mini programs
  wechat,
];

export function providerNamed(name: string): Provider | undefined {
  return PROVIDERS.find((provider) => provider.name === name);
}
