import axe from 'axe-core';
import type { Browser, BrowserContext, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, expect } from 'vitest';
import { executablePath, launch, MISSING } from './chromium.ts';
import { requireProgram } from './programs.ts';
import { sameTimeAs } from './same-time.ts';

export const PHONE = { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true };

/** Real Chromium for one test file, on the clock of `belfry`. An uncaught error or a CSP violation in any page fails its test. */
export function useBrowser(belfry) {
  let browser: Promise<Browser> | undefined;
  const contexts: BrowserContext[] = [];
  /** A test that expects an error takes it out of this list. */
  const errors: string[] = [];

  requireProgram(executablePath, MISSING);
  afterEach(async () => {
    const seen = [...errors];
    await Promise.all(contexts.splice(0).map((each) => each.close()));
    errors.length = 0;
    expect(seen).toEqual([]);
  });
  afterAll(async () => (await browser)?.close());

  /** A fresh profile, whose pages are tabs of one browser. It closes when the test ends. */
  async function context(options: BrowserContextOptions = {}) {
    browser ??= launch();
    const opened = await (await browser).newContext({ locale: 'en-US', reducedMotion: 'reduce', ...options });
    contexts.push(opened);
    await opened.addInitScript(sameTimeAs(belfry.runtime));
    opened.setDefaultTimeout(30_000);
    opened.on('weberror', (event) => errors.push(event.error().stack ?? event.error().message));
    opened.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && errors.push(line.text()));
    return opened;
  }

  async function open(url: string, options?: BrowserContextOptions) {
    const page = await (await context(options)).newPage();
    await page.goto(url);
    return page;
  }

  return { context, open, errors };
}

/** Fails with each rule that axe finds broken on the page as it is now, shadow roots included. */
export async function expectAccessible(page: Page) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    'axe.run({ preload: false, iframes: false, resultTypes: ["violations"] })',
  );
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  expect(found).toEqual([]);
}
