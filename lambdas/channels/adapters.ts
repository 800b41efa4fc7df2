import { fcm } from './app_push/fcm.ts';
import { jpush } from './app_push/jpush.ts';
import { sendgrid } from './email/sendgrid.ts';
import { ses } from './email/ses.ts';
import { wechat } from './mini_program/wechat.ts';
import type { Provider } from './providers/provider.ts';
import { aliyun } from './sms/aliyun.ts';
import { sns } from './sms/sns.ts';
import { twilio } from './sms/twilio.ts';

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
