import { describe, expect, test } from 'vitest';
import { expectAccessible, PHONE } from '../support/browser.ts';
import { agree, button, dialog, field, fill, MARKUP, radio, row, see, useConsole, visit } from './console-rig.ts';

const { belfry, signIn } = useConsole();

const HELLO = { lane: 'system', templates: { in_app: { title: 'Hello', body: 'one\n2\n3\n4\n5\n6\nseven' } } };
const withInbox = (fields) => ({ ...HELLO, templates: { in_app: { ...HELLO.templates.in_app, ...fields } } });
const MAIL = { lane: 'system', channels: ['email'], templates: { email: { subject: 'Hi', markdown: '# Welcome' } } };

/** A tenant with one scene, `hello`, which is open in the editor unless another view is named. */
async function editing(scene: object = HELLO, { view = 'scenes/hello', browser = {}, ...setup } = {}) {
  const shop = await belfry.tenant({ accounts: false, users: [{ id: 'alice' }], scenes: { hello: scene }, ...setup });
  const page = await signIn(shop.apiKey, view, browser);
  await page.locator('form').first().waitFor();
  const stored = (path = 'scenes/hello') => shop.api.ok('GET', `/v1/${path}`);
  const theySave = (definition) => shop.api.ok('PUT', '/v1/scenes/hello', definition);
  return { shop, page, stored, theySave, preview: page.locator('.stage'), email: page.frameLocator('iframe') };
}

async function save(page, name = 'Save') {
  const accepted = page.waitForResponse((answer) => /PUT|PATCH/.test(answer.request().method()) && answer.ok());
  await button(page, name).click();
  await accepted;
  await page.locator('[type=submit][aria-busy=true]').waitFor({ state: 'detached' });
}

const expectValue = (page, label, value) => expect.poll(() => field(page, label).inputValue()).toBe(value);

/** Waits until the field is in view and marked, and gives what is said under it. */
async function refusalAt(page, label) {
  const marked = field(page, label).and(page.locator('[aria-invalid]'));
  await marked.waitFor();
  return marked.evaluate((input) => document.getElementById(input.getAttribute('aria-describedby')).textContent);
}

/** Lets the next save reach the server, and then does as told with its answer. */
const onNextSave = (page, handle) => {
  let used = false;
  return page.route('**/v1/scenes/*', async (route) => {
    if (used || route.request().method() !== 'PUT') return route.fallback();
    used = true;
    await handle(route, await route.fetch());
  });
};

describe('writing', () => {
  test("code is coloured by a script that only the editor loads, and an input method's text arrives whole", async () => {
    const { apiKey } = await belfry.tenant({ accounts: false, scenes: { hello: MAIL } });
    const page = await signIn(apiKey, 'scenes');
    await row(page, 'hello').waitFor();
    const hasGrammar = () =>
      page.evaluate(async () => {
        const scripts = performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js'));
        const texts = await Promise.all(scripts.map(async ({ name }) => (await fetch(name)).text()));
        return texts.some((text) => text.includes('endcomment'));
      });
    expect(await hasGrammar()).toBe(false);
    await visit(page, 'scenes/hello');
    await radio(page, 'HTML').check();
    expect(await hasGrammar()).toBe(true);

    const html = page.getByRole('textbox', { name: 'HTML' });
    const source = `<a href="{{ url | default: "x" }}">\t${'很长的一行 long-word '.repeat(30)}</a>\n`;
    await html.fill(source);
    const copy = page.locator('.body-choice pre');
    await expect.poll(() => copy.textContent()).toBe(source);
    expect(await copy.locator('.tag').allTextContents()).toEqual(['a ', 'a']);
    expect(await copy.locator('.liquid.name').allTextContents()).toEqual(['default']);
    expect(await html.evaluate((area) => area.scrollHeight - area.clientHeight)).toBe(0);

    await field(page, 'Subject').fill('');
    const input = await page.context().newCDPSession(page);
    await input.send('Input.imeSetComposition', { text: 'nihao', selectionStart: 5, selectionEnd: 5 });
    await input.send('Input.insertText', { text: '你好' });
    await page.keyboard.press('Enter');
    await page.keyboard.press('Tab');
    await expectValue(page, 'Subject', '你好');
    await page.locator('select:focus').waitFor();
  });

  test('an email has one body, a layout that translations inherit, and a preview in each form', async () => {
    const { shop, page, stored, preview, email } = await editing({ ...MAIL, lane: 'marketing' });
    await see(preview, /should show a postal address/);
    await see(preview, /^\d+(\.\d)? kB$/);
    const looks = () => email.locator('.card').evaluate((card) => [innerWidth, getComputedStyle(card).backgroundColor]);
    await expect.poll(looks).toEqual([660, 'rgb(255, 255, 255)']);
    await radio(page, 'Mobile').check();
    await radio(page, 'Dark').check();
    await expect.poll(looks).toEqual([375, 'rgb(28, 33, 40)']);
    await radio(page, 'Text part').check();
    await see(preview, /^Welcome.*Unsubscribe: https/is);

    await shop.api.ok('PUT', '/v1/layouts/plain', { html: '<p>Plain frame</p>{{ content }}' });
    await page.reload();
    await field(page, 'Layout').selectOption('plain');
    await field(page, 'Preheader').fill('Read on');
    await radio(page, 'HTML').check();
    await page.getByRole('textbox', { name: 'HTML' }).fill('<p>By hand</p>');
    await see(page, /the Markdown that you wrote is not saved/);
    await see(email, 'By hand');
    await see(preview, /should show the unsubscribeUrl link/);

    await button(page, 'Add a locale').click();
    await field(dialog(page), 'Locale').fill('de');
    await agree(page, 'Add');
    await field(page, 'Subject').fill('Hallo');
    await page.getByRole('textbox', { name: 'HTML' }).fill('<p>Von Hand</p>');
    await see(email, 'Von Hand');
    await see(email, 'Plain frame');
    await save(page);
    const { templates, locales } = await stored();
    expect(templates.email).toEqual({ subject: 'Hi', html: '<p>By hand</p>', layout: 'plain', preheader: 'Read on' });
    expect(locales).toEqual({ de: { email: { subject: 'Hallo', html: '<p>Von Hand</p>' } } });
  });

  test('numbers stay as written through preview, save, load and a test send, which refuses a placeholder', async () => {
    const { shop, page, preview, stored } = await editing(withInbox({ title: '{{ total }} for {{ id }}' }));
    await see(preview, '[total] for [id]');
    await button(page, 'Send a test').click();
    await field(page, 'User id').fill('alice');
    await button(dialog(page), 'Send').click();
    await see(page, 'Put a real value in place of [total], or take it out.');
    await agree(page, 'Cancel');

    await page.getByText("Check each message's data").click();
    await fill(page, {
      'Sample data': '{"total": 19.90, "id": 12345678901234567890, "note": "", "tags": []}',
      Schema: '{"required": ["total"]}',
      Body: '{{ note }}',
      'Language of the default templates': 'en_gb',
    });
    await see(preview, '19.90 for 12345678901234567890');
    await save(page);
    await see(page, /^The scene now needs this data.*: note$/);
    expect(await stored()).toMatchObject({ locale: 'en-GB', schema: { required: ['total'] }, example: { tags: [] } });

    await page.reload();
    await field(page, 'Category').fill('again');
    await save(page);
    await button(page, 'Send a test').click();
    await field(page, 'User id').fill('alice');
    await agree(page, 'Send');
    const alice = await shop.asUser('alice');
    await expect.poll(() => alice.inbox()).toMatchObject([{ title: '19.90 for 12345678901234567890' }]);
  });

  test("a preview is in a user's locale, zone and attributes, and an empty tab shows what its users get", async () => {
    const title = '{{ user.attributes.tier | default: "-" }} {{ user.timezone }}';
    const { page, preview } = await editing(
      { ...HELLO, locale: 'en', locales: { 'zh-CN': { in_app: { title: `你好 ${title}` } } } },
      { users: [{ id: 'li/1', locale: 'zh-CN', timezone: 'Asia/Shanghai', attributes: { tier: MARKUP } }] },
    );
    await see(page, 'Default templates');
    await button(page, 'Add a locale').click();
    await field(dialog(page), 'Locale').fill('Chinese');
    await button(dialog(page), 'Add').click();
    await see(page, 'Use a language tag, such as en or zh-CN.');
    await field(dialog(page), 'Locale').fill('zh-TW');
    await agree(page, 'Add');
    await see(preview, '你好 - UTC');
    await see(page, 'zh-CN translation');

    await radio(page, 'Default').check();
    await field(page, 'Preview as').fill('nobody');
    await see(preview, 'There is no such user.');
    await field(page, 'Preview as').fill('li/1');
    await see(preview, `你好 ${MARKUP} Asia/Shanghai`);
  });

  test('secrets and copies are saved, and a field that the editor does not know is sent back as it came', async () => {
    const { page, stored } = await editing(MAIL);
    const future = { track: { opens: '', list: [], nothing: null } };
    let sent: object | undefined;
    await page.route('**/v1/scenes/hello', async (route) => {
      if (route.request().method() === 'GET') return route.fulfill({ json: { ...(await stored()), ...future } });
      const { track, ...known } = route.request().postDataJSON();
      sent = { track };
      await route.continue({ postData: JSON.stringify(known) });
    });
    await page.reload();
    await page.getByText('Sender and copies').click();
    await page.getByText('Limits, triggers and digests').click();
    await fill(page, { Cc: 'a@example.com\nb@example.com\n', 'Secrets in the data': 'code, card.pin' });
    await save(page);
    expect(sent).toEqual(future);
    expect(await stored()).toMatchObject({
      secrets: ['code', 'card.pin'],
      templates: { email: { cc: ['a@example.com', 'b@example.com'] } },
    });
  });
});

describe('saving', () => {
  test('a fault in a folded section or another tab is brought into view, and a removed channel has none', async () => {
    const { page, stored } = await editing({ ...HELLO, locales: { de: { in_app: { title: 'Hallo' } } } });
    const fold = page.getByText('Limits, triggers and digests');
    async function saveFolded(values) {
      await fill(page, values);
      await fold.click();
      await button(page, 'Save').click();
    }
    await fold.click();
    await saveFolded({ Retries: '99' });
    await field(page, 'Retries').and(page.locator(':focus')).waitFor();
    await saveFolded({ Retries: '', 'Scenes that it cancels': 'no spaces' });
    expect(await refusalAt(page, 'Scenes that it cancels')).toMatch(/must be 1 to 64 letters/);
    await saveFolded({ 'Scenes that it cancels': '', 'Sample data': '{"a": ' });
    expect(await refusalAt(page, 'Sample data')).toMatch(/not valid JSON/);
    await field(page, 'Sample data').fill('');

    await radio(page, 'de').check();
    await field(page, 'Title').fill('{{ order No }}');
    await radio(page, 'Default').check();
    await button(page, 'Save').click();
    expect(await refusalAt(page, 'Title')).toMatch(/^\{\{ order No \}\}/);
    await expectAccessible(page);
    await field(page, 'Title').fill('Guten Tag');

    await page.getByText('Add a channel').click();
    await button(page, 'SMS').click();
    await radio(page, 'SMS').check();
    await field(page, 'Body').fill('{{ half');
    await button(page, 'Remove SMS').click();
    await see(page, /^Saving removes the SMS templates too/);
    await save(page);
    expect((await stored()).locales).toEqual({ de: { in_app: { title: 'Guten Tag', body: '' } } });
  });

  test.each([
    ['a new scene', 'scenes?new', { Code: 'fresh' }, 'scenes/fresh'],
    ['a saved scene', 'scenes/hello', {}, 'scenes/hello'],
  ])('%s keeps what is typed during a save, and saves after a lost answer', async (_, view, first, path) => {
    const { page, stored } = await editing(HELLO, { view });
    await fill(page, { ...first, Title: 'Lost', Link: '/{{ a }}/b' });
    await onNextSave(page, (route) => route.abort());
    await button(page, 'Save').click();
    await see(page, /^The server could not be reached/);
    expect((await stored(path)).templates.in_app.title).toBe('Lost');

    await field(page, 'Title').fill('Second');
    await onNextSave(page, async (route, response) => {
      await field(page, 'Title').fill('Typed meanwhile');
      await route.fulfill({ response });
    });
    await save(page);
    await button(page, 'Delete').waitFor();
    await see(page, 'Unsaved changes');
    await see(page, /^The scene now needs this data.*: a$/);
    expect((await stored(path)).templates.in_app.title).toBe('Second');
    await save(page);
    expect((await stored(path)).templates.in_app.title).toBe('Typed meanwhile');
  });

  test('a conflict shows their change, and both can be combined by line and by field', async () => {
    const { page, stored, theySave } = await editing();
    await fill(page, { Title: 'Mine', Body: 'ONE\n2\n3\n4\n5\n6\nseven', Category: 'mine' });
    await theySave({ ...withInbox({ title: MARKUP, body: 'one\n2\n3\n4\n5\n6\nSEVEN' }), retries: 3 });
    await button(page, 'Save').click();
    await see(dialog(page), `Added: ${MARKUP}`);
    await expectAccessible(page);
    expect(await dialog(page).getByRole('radiogroup').count()).toBe(1);
    await radio(page, 'Theirs').check();
    await agree(page, 'Combine both');
    await save(page);
    expect(await stored()).toMatchObject({
      ...withInbox({ title: MARKUP, body: 'ONE\n2\n3\n4\n5\n6\nSEVEN' }),
      category: 'mine',
      retries: 3,
    });
  });

  test('either side of a conflict can be kept and the other brought back, and a deleted scene saved again', async () => {
    const { shop, page, stored, theySave } = await editing();
    const title = async () => (await shop.api('GET', '/v1/scenes/hello')).body.templates?.in_app.title;
    await field(page, 'Title').fill('Mine');
    await theySave(withInbox({ title: 'Theirs' }));
    await button(page, 'Save').click();
    await agree(page, 'Keep theirs');
    await expectValue(page, 'Title', 'Theirs');
    await button(page, 'Bring it back').click();
    await expectValue(page, 'Title', 'Mine');

    await theySave(withInbox({ title: 'Theirs again' }));
    await button(page, 'Save').click();
    await agree(page, 'Save mine instead');
    await button(page, 'Send a test').waitFor();
    expect((await stored()).templates.in_app.title).toBe('Mine');
    await button(page, 'Bring it back').click();
    await expectValue(page, 'Title', 'Theirs again');

    await shop.api.ok('DELETE', '/v1/scenes/hello');
    await button(page, 'Save').click();
    await agree(page, 'Save mine');
    await expect.poll(title).toBe('Theirs again');
  });

  test('a draft ends at sign-out, after a question, and the next key does not see it', async () => {
    const { shop, page } = await editing();
    const other = await shop.api.ok('POST', '/v1/keys', {});
    await field(page, 'Title').fill('Private');
    await button(page, 'Sign out').click();
    await agree(page, 'Sign out');
    await field(page, 'API key or operator key').fill(other.apiKey);
    await button(page, 'Sign in').click();
    await expectValue(page, 'Title', 'Hello');
  });

  test('the history names authors and shows changes, and a restore keeps the draft, in Chinese on a phone', async () => {
    const { shop, page, stored } = await editing(HELLO, {
      browser: { ...PHONE, locale: 'zh-CN', colorScheme: 'dark' },
    });
    const key = await shop.api.ok('POST', '/v1/keys', { name: 'Pipeline' });
    await belfry.as(key.apiKey).ok('PUT', '/v1/scenes/hello', withInbox({ title: 'Hello there' }));
    await belfry.operator(shop.id).ok('PUT', '/v1/scenes/hello', withInbox({ title: 'Goodbye' }));
    await page.reload();
    await field(page, '标题').fill('草稿');
    await radio(page, '版本历史').click();
    await see(page, '由 平台管理员 保存');
    await page.getByRole('button', { name: /^密钥“Pipeline”/ }).click();
    const marked = () => page.locator('.diff mark').allInnerTexts();
    await expect.poll(marked).toEqual([' there']);
    await see(page, '站内信 · 标题');
    await radio(page, '还原后的变化').check();
    await expect.poll(marked).toEqual(['Goodbye', 'Hello there']);
    await expectAccessible(page);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.viewport.width);

    await button(page, '还原此版本').click();
    await agree(page, '还原');
    await expectValue(page, '标题', 'Hello there');
    expect((await stored()).templates.in_app.title).toBe('Hello there');
    await button(page, '找回').click();
    await expectValue(page, '标题', '草稿');
  });
});

describe('layouts, partials and the brand', () => {
  test('the built-in layout is previewed through a scene, refused where it breaks one, overridden and given back', async () => {
    const { page, stored, email } = await editing({ ...MAIL, example: { name: 'Ann' } }, { view: 'layouts/default' });
    await field(page, 'HTML').fill('<p>No place</p>');
    await button(page, 'Override').click();
    expect(await refusalAt(page, 'HTML')).toMatch(/^must have \{\{ content \}\}/);
    await field(page, 'HTML').fill('<p>{{ missing }}</p>{{ content }}');
    await button(page, 'Override').click();
    await see(page, /It would break .* scene hello\./);
    await expectValue(page, 'Scene', 'hello');

    await field(page, 'HTML').fill('<p>For {{ name }}</p>{{ content }}');
    await see(email, 'For Ann');
    await see(email, 'Welcome');
    await save(page, 'Override');
    await see(page, 'hello name');
    expect(await stored('layouts/default')).toMatchObject({ builtIn: false, shared: false });
    await button(page, 'Delete').click();
    await agree(page, 'Delete');
    await see(row(page, 'default'), 'Built in');
  });

  test("the operator's partial reaches a tenant, cannot go while it is used, and can be overridden", async () => {
    const page = await signIn(belfry.runtime.operatorKey, 'partials?new');
    await fill(page, { Name: 'sign-off', Source: 'Yours, {{ agent }}' });
    await see(page.frameLocator('iframe'), 'Yours, [agent]');
    await field(page, 'Source').fill('Yours');
    await save(page);
    const scenes = { hello: withInbox({ title: "{% render 'sign-off' %}" }) };
    const shop = await belfry.tenant({ accounts: false, scenes });
    await button(page, 'Delete').click();
    await button(dialog(page), 'Delete').click();
    await see(dialog(page), new RegExp(`It is used by the scene hello of ${shop.id}`));
    await agree(page, 'Cancel');

    const own = await signIn(shop.apiKey, 'partials');
    await see(row(own, 'sign-off'), "The operator's");
    await own.getByRole('link', { name: 'sign-off' }).click();
    await field(own, 'Scene').selectOption('hello');
    await field(own, 'Source').fill('Cheers');
    await see(own.locator('.message.alert'), 'Cheers');
    await save(own, 'Override');
    await visit(own, 'partials');
    await see(row(own, 'sign-off'), "This tenant's");
    await belfry.operator('*').ok('DELETE', '/v1/partials/sign-off');
  });

  test('the brand sends only what changed, clears with null, and is open to the operator', async () => {
    const brand = { color: '#111111', url: 'https://example.com', address: 'Old Street' };
    const { shop, page, stored, email } = await editing(HELLO, { view: 'settings', brand });
    await shop.api.ok('PATCH', '/v1/tenant', { brand: { color: '#222222' } });
    await fill(page, { 'Logo URL': 'logo.png', Website: '', 'Postal address': 'New Street' });
    await button(page, 'Save the brand').click();
    expect(await refusalAt(page, 'Logo URL')).toMatch(/^must be a full address/);
    await field(page, 'Logo URL').fill('');
    await save(page, 'Save the brand');
    expect((await stored('tenant')).brand).toEqual({ color: '#222222', address: 'New Street' });
    await email.getByText('New Street').waitFor();

    const operator = await signIn(belfry.runtime.operatorKey, 'settings');
    await field(operator, 'Colour').fill('#abc');
    await save(operator, 'Save the brand');
    const { brand: shared } = await belfry.operator('*').ok('GET', '/v1/tenant');
    await belfry.operator('*').ok('PATCH', '/v1/tenant', { brand: null });
    expect(shared).toEqual({ color: '#abc' });
  });
});
