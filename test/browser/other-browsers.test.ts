// The element's main flows, on another origin and under its strict policy. They are slow to start, so only CI runs them.
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { THOROUGH } from '../support/depth.ts';
import { type DrivenTab, OTHER_BROWSERS } from '../support/other-browsers.ts';
import { requireProgram } from '../support/programs.ts';
import { sameTimeAs } from '../support/same-time.ts';
import { useSite } from './inbox-host.ts';

const { belfry, user, serve } = useSite();

/** Runs in the page before the element. */
function instrument() {
  window.faults = [];
  addEventListener('error', (event) => faults.push(event.message));
  addEventListener('unhandledrejection', (event) => faults.push(`${event.reason}`));
  addEventListener('securitypolicyviolation', (event) => faults.push(event.violatedDirective));
  window.root = () => document.querySelector('belfry-inbox')?.shadowRoot ?? document;
  window.texts = (selector) => [...root().querySelectorAll(selector)].map((each) => each.textContent.trim());
  /** Where to press a control, once it is enabled and nothing lies over it. */
  window.centreOf = (selector, text) => {
    const target = [...root().querySelectorAll(selector)].find((each) => each.textContent.includes(text));
    if (!target || target.disabled) return null;
    target.scrollIntoView({ block: 'nearest' });
    const { x, y, width, height } = target.getClientRects()[0] ?? {};
    const point = [Math.round(x + width / 2), Math.round(y + height / 2)];
    return width && target.contains(root().elementFromPoint(...point)) ? point : null;
  };
}

describe.runIf(THOROUGH).each(OTHER_BROWSERS)('in $name', ({ name, open, isThere, packages }) => {
  let tab: DrivenTab;
  requireProgram(isThere, `${name} was not found. On Debian, install ${packages}.`);
  beforeAll(async () => {
    if (isThere) tab = await open();
  });
  afterEach(async () => tab && expect(await tab.evaluate('window.faults ?? []')).toEqual([]));
  afterAll(() => tab?.close());

  const texts = (selector) => () => tab.evaluate(`texts(${JSON.stringify(selector)})`);
  const [titles, badge] = [texts('[part=panel] [part=title]'), texts('[part=badge]')];
  const state = (field) => () => tab.evaluate(`document.querySelector('belfry-inbox').inbox?.getState().${field}`);

  async function press(selector, text = '', times = 1) {
    let point: number[];
    const find = async () => (point = await tab.evaluate(`centreOf(...${JSON.stringify([selector, text])})`));
    await expect.poll(find, { message: `${selector} ${text}` }).toBeTruthy();
    await tab.click(...point, times);
  }

  async function visit({ token }, { script = 'defer', around = '' } = {}) {
    const helpers = serve(`${sameTimeAs(belfry.runtime)} (${instrument})()`, '/helpers.js');
    await tab.goto(
      serve(`<!doctype html><html lang="en"><title>Host</title><script src="${helpers}"></script>
        <script ${script} src="${belfry.runtime.httpUrl}/inbox.js"></script>
        <nav ${around}><belfry-inbox token="${token}" toasts></belfry-inbox></nav>`),
    );
    await expect.poll(state('live')).toBe(true);
  }

  test('an item arrives live as a toast, shows in the feed, and is archived and brought back', async () => {
    const ann = await user();
    await ann.send('Old');
    await belfry.idle();
    await visit(ann);
    await ann.send('New', { priority: 'high', contentType: 'markdown', body: '**Bold** <b>text</b>' });
    await expect.poll(texts('[part=toast] strong')).toEqual(['Bold']);
    await expect.poll(badge).toEqual(['2']);

    await press('[part=bell]');
    await expect.poll(titles).toEqual(['New', 'Old']);
    await press('.archive', '', 2);
    await expect.poll(texts('[part=undo] span')).toEqual(['Archived']);
    expect([await titles(), await ann.count()]).toEqual([['Old'], 1]);
    await press('[part=undo] button');
    await expect.poll(async () => [await titles(), await ann.count()]).toEqual([['New', 'Old'], 2]);
    await press('.markAllRead');
    await expect.poll(async () => [await badge(), await ann.count()]).toEqual([[], 0]);
    await tab.escape();
    await expect.poll(texts('dialog[open]')).toEqual([]);
  });

  test('as a module, it loads its preferences and stores them', async () => {
    const ann = await user();
    await visit(ann, { script: 'type="module"' });
    await press('[part=bell]');
    await press('.preferences');
    await press('label', 'Email');
    await press('label', 'Messages that can wait');
    await expect
      .poll(() => ann.api.ok('GET', '/v1/preferences'))
      .toMatchObject({ channels: { email: false }, quietHours: { from: '22:00', to: '08:00' } });
    const fields = () => tab.evaluate(`[...root().querySelector('form')].map((field) => field.value)`);
    await expect.poll(fields).toEqual(['22:00', '08:00', expect.stringMatching(/\w/)]);
  });

  test('a notice waits while the bell is hidden, and is then acknowledged', async () => {
    const ann = await user();
    await visit(ann, { around: 'hidden' });
    await ann.tenant.api.ok('POST', '/v1/notices', { title: 'Terms', body: 'New', audience: { users: [ann.id] } });
    await expect.poll(state('pending.length')).toBe(1);
    expect(await texts('dialog[open]')()).toEqual([]);
    await tab.evaluate(`document.querySelector('nav').removeAttribute('hidden')`);
    await press('[part=notice] button', 'Acknowledge');
    await expect.poll(async () => (await ann.api.ok('GET', '/v1/inbox/highlights')).pending).toEqual([]);
  });

  test("an item's link is followed, and the item is marked read as the page goes", async () => {
    const ann = await user();
    const link = serve('<!doctype html><title>Order</title>');
    await ann.send('Order', { link });
    await visit(ann);
    await press('[part=bell]');
    await press('[part=panel] a');
    await expect.poll(() => tab.evaluate('document.title')).toBe('Order');
    await expect.poll(ann.count).toBe(0);
  });
});
