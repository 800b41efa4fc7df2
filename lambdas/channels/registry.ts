import { appPush } from './app_push/descriptor.ts';
import { email } from './email/descriptor.ts';
import { miniProgram } from './mini_program/descriptor.ts';
import { sms } from './sms/descriptor.ts';

/** Every channel but the inbox. A scene is stored with its templates in this order, so add to the end. */
export const REGISTRY = [email, sms, appPush, miniProgram] as const;
