const EN = {
  channels: 'Channels',
  always: 'Important messages are always sent',
  scenes: 'Choose by message',
  unsubscribed: 'You have unsubscribed from marketing here.',
  resubscribe: 'Subscribe again',
  quietHours: 'Quiet hours',
  quietNote: 'Messages that can wait are held',
  from: 'From',
  to: 'To',
  timezone: 'Time zone',
  badHours: 'Not saved. Choose two different times.',
  in_app: 'Inbox',
  email: 'Email',
  sms: 'SMS',
  app_push: 'Push',
  mini_program: 'WeChat',
};

export type PreferenceWords = typeof EN;

const ZH: PreferenceWords = {
  channels: '接收方式',
  always: '重要通知始终发送',
  scenes: '按消息设置',
  unsubscribed: '您已退订此类别的营销消息。',
  resubscribe: '重新订阅',
  quietHours: '免打扰',
  quietNote: '非紧急通知延后发送',
  from: '开始',
  to: '结束',
  timezone: '时区',
  badHours: '未保存，请选择两个不同的时间。',
  in_app: '站内信',
  email: '邮件',
  sms: '短信',
  app_push: '推送',
  mini_program: '微信',
};

export const preferenceWords = (locale: string, labels?: Partial<PreferenceWords>): PreferenceWords => ({
  ...(locale.startsWith('zh') ? ZH : EN),
  ...labels,
});
