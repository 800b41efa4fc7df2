/** Simplified Chinese for the editors of scenes, layouts and partials, and for the brand. */
export const EDITOR_CHINESE = {
  // Saving
  'This part of the console could not be fetched. Reload the page.': '未能加载控制台的这一部分，请刷新页面。',
  'Sign out and discard your changes?': '退出登录并丢弃更改？',
  'You have changes to a scene, a layout or a partial that are not saved.': '你对场景、布局或片段的更改尚未保存。',
  'It goes back to how it was last saved.': '内容将恢复到上次保存时的状态。',
  'Use up to 64 letters, digits, _, :, . or -, and start with a letter or a digit.':
    '最多 64 个字符，可用字母、数字、_、:、. 和 -，须以字母或数字开头。',
  '{name} was not saved: {cause}': '{name} 未能保存：{cause}',
  'The scene now needs this data, and refuses a message that lacks it:':
    '此场景现在需要以下数据，缺少它们的消息将被拒绝：',

  // Conflicts
  'Someone else saved while you were editing': '你编辑期间，其他人保存了新版本',
  'Your changes are not saved yet. The version that you leave out is set aside, and you can bring it back.':
    '你的更改尚未保存。无论舍弃哪个版本，之后都可以找回。',
  'What they changed': '对方的更改',
  'What you changed': '你的更改',
  'You both changed these': '双方都改动了这些内容',
  'To combine, choose one for each. Theirs is marked − and yours +.':
    '如需合并，请逐项选择。− 为对方的内容，+ 为你的内容。',
  Theirs: '对方的',
  Mine: '我的',
  'Keep theirs': '保留对方的',
  'Save mine instead': '改存我的',
  'Combine both': '合并双方',
  'Combined. Check the result, then save.': '已合并。请检查结果后保存。',
  'Your earlier draft was set aside.': '你之前的草稿已暂存。',
  'Their version was set aside.': '对方的版本已暂存。',
  'Bring it back': '找回',
  'Someone else has deleted {name}': '其他人已删除 {name}',
  'You can save your version to bring it back.': '保存你的版本即可将其恢复。',
  'Save mine': '保存我的版本',
  'Someone else has just changed it. Look at their version before you try again.':
    '其他人刚刚做了修改。请先查看对方的版本再重试。',

  // Templates
  Layout: '布局',
  'Sender and copies': '发件人与抄送',
  Preheader: '预览摘要',
  'What mail programs show after the subject.': '邮件客户端在主题之后显示的文字。',
  'A link on a line of its own becomes a button.': '单独成行的链接会显示为按钮。',
  'Write the body in': '正文格式',
  'An email has one body, so the {format} that you wrote is not saved.':
    '一封邮件只有一份正文，因此你写的 {format} 不会保存。',
  'Automatic (default)': '自动（default）',
  'None: the HTML goes as written': '不使用：HTML 原样发送',
  'As in the default template ({name})': '与默认模板相同（{name}）',
  'Open the layout': '打开布局',
  'Language of the default templates': '默认模板的语言',
  "Left empty, it is the tenant's.": '留空则为租户的语言。',
  'Once you save, its users get the closest other translation, or the default templates.':
    '保存后，该语言的用户将收到最接近的其他翻译，或默认模板。',
  'While this is empty, its users get the closest other translation, or the default templates.':
    '留空时，该语言的用户将收到最接近的其他翻译，或默认模板。',
  'Saving removes the {channel} templates too, unless you add the channel again.':
    '保存时将一并移除{channel}模板，除非重新添加该渠道。',
  'The scene has templates for this channel, but does not send on it.': '此场景有该渠道的模板，但不通过该渠道发送。',
  'Channels that are not sent on': '不发送的渠道',

  // Data
  'Secrets in the data': '数据中的机密字段',
  'Paths such as code, with commas between them. They are kept only until the message is sent.':
    '填写路径（如 code），用逗号分隔。它们只保留到消息发出为止。',
  Data: '数据',
  'Saved with the scene. Every save checks the templates against it.': '随场景一起保存。每次保存都会用它校验模板。',
  'The preview uses made-up values. Put in real ones, and they are saved with the scene.':
    '预览使用的是占位值。填入真实的值后，它们将随场景一起保存。',
  "Check each message's data": '校验每条消息的数据',
  Schema: '数据结构',
  'A JSON Schema. A message whose data does not fit it is refused.': 'JSON Schema 格式。数据不符合它的消息将被拒绝。',
  'Data for this test': '本次测试的数据',
  'Put a real value in place of {placeholder}, or take it out.': '请将 {placeholder} 换成真实的值，或将其删除。',

  // Preview
  'Preview as': '预览用户',
  "A user's id": '用户 ID',
  'No locale': '未设置语言',
  'No time zone': '未设置时区',
  '{locale} translation': '{locale} 翻译',
  'Default templates': '默认模板',
  'Show as': '显示方式',
  Desktop: '电脑',
  Mobile: '手机',
  'Text part': '纯文本部分',
  'Colour scheme': '配色',
  'The size of the HTML': 'HTML 的大小',
  'This email has no dark styles. Some mail programs will darken it in their own way.':
    '此邮件没有深色样式，部分邮件客户端会自行将其变暗。',
  'Gmail clips a message at about 102 kB, which hides its end and any unsubscribe link.':
    'Gmail 会在约 102 kB 处截断邮件，结尾和退订链接将被隐藏。',
  'Marketing email should show the unsubscribeUrl link in its body or its layout.':
    '营销邮件应在正文或布局中显示 unsubscribeUrl 退订链接。',
  'Marketing email should show a postal address. Add one to the brand, under Settings.':
    '营销邮件应显示邮寄地址。请在“设置”的品牌中添加。',
  'A sample email': '示例邮件',
  'Thank you for your order': '感谢惠顾',
  'This is a sample. Your own words go here.': '这是一封示例邮件，你的内容会显示在这里。',
  Item: '商品',
  Amount: '金额',
  'Stoneware mug': '陶瓷杯',
  'View your order': '查看订单',

  // History
  'Version history': '版本历史',
  Versions: '版本',
  Live: '当前',
  'Saved by: {name}': '由 {name} 保存',
  'Unknown author': '未知作者',
  Compare: '对比方式',
  'What it changed': '此版本的更改',
  'What restoring changes': '还原后的变化',
  Added: '已添加',
  '{count} unchanged lines': '{count} 行未更改',
  'Restore this version': '还原此版本',
  'Restore the version of {time}?': '还原 {time} 的版本？',
  'It goes live at once. The current version stays in the history.': '还原后立即生效。当前版本仍保留在历史中。',
  Restore: '还原',
  Restored: '已还原',

  // Layouts and partials
  Layouts: '布局',
  Partials: '片段',
  'A layout is the frame around an email. One edit reaches every later send.':
    '布局是邮件的外框。修改一次，之后的所有发送都会生效。',
  'A partial is a piece of template that scenes and layouts share.': '片段是供多个场景和布局共用的一段模板。',
  'New layout': '新建布局',
  'New partial': '新建片段',
  'No partials yet': '还没有片段',
  'Write a signature or a table of order lines once, and use it in any template.':
    '落款或订单明细表只需写一次，即可在任何模板中使用。',
  Owner: '归属',
  'Built in': '内置',
  "The operator's": '平台共享',
  "This tenant's": '本租户',
  'Shared with all tenants': '所有租户共享',
  Source: '源码',
  Override: '覆盖',
  'On its own': '单独预览',
  'For this preview only. It is not saved.': '仅用于本次预览，不会保存。',
  '{tag} marks where the email goes. Style sheets are inlined.': '{tag} 标记邮件正文的位置。样式表会自动内联。',
  'Use it in a template as {tag}.': '在模板中这样使用：{tag}。',
  'This name is taken. To change that one, open it from the list.': '该名称已被使用。如需修改，请从列表中打开。',
  'What you save here reaches every tenant that has none of its own by this name.':
    '在此保存的内容，对所有没有同名内容的租户生效。',
  'This is the built-in layout. Overriding it makes a copy for this tenant.':
    '这是内置布局。覆盖后会为当前租户生成一份副本。',
  "This is the operator's. Overriding it makes a copy for this tenant.":
    '这是平台共享的内容。覆盖后会为当前租户生成一份副本。',
  'Checked with {count} scene.|Checked with {count} scenes.': '已用 {count} 个场景校验。',
  "There was no time to check every tenant's scenes with it.": '时间有限，未能校验所有租户的场景。',
  'These scenes now need more data, and refuse a message that lacks it:':
    '以下场景现在需要更多数据，缺少它们的消息将被拒绝：',
  'If it overrides another, that one is used again. Otherwise it can go only if nothing uses it.':
    '如果它覆盖了同名内容，删除后将恢复使用原内容；否则只有在无人使用时才能删除。',

  // Brand
  Brand: '品牌',
  "Layouts show it in your email. An empty field takes the operator's.":
    '布局会将其显示在邮件中。留空的项使用平台的设置。',
  'For every tenant that leaves a field of its own brand empty.': '租户自己的品牌中留空的项，将使用这里的设置。',
  'Logo URL': 'Logo 地址',
  Colour: '颜色',
  'Pick a colour': '选取颜色',
  Website: '网站',
  'Postal address': '邮寄地址',
  'Marketing email must show one.': '营销邮件必须显示。',
  'Save the brand': '保存品牌',
  'The default layout, with the brand as it is saved.': '默认布局，使用已保存的品牌。',
};
