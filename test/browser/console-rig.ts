import type { BrowserContextOptions, FrameLocator, Locator, Page } from 'playwright-core';
import { DEMO_SCENES, demoUsers } from '../../local/demo-data.ts';
import { type TenantSetup, useBelfry } from '../support/belfry.ts';
import { useBrowser } from '../support/browser.ts';

/** Runs a script, and leaves a mark, if it is ever taken for markup. */
export const MARKUP = '<img src=x onerror="window.ran=1"><b>bold</b>';

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const field = (within: Page | Locator, label: string) => within.getByLabel(label, { exact: true });
export const radio = (page: Page, name: string | RegExp) => page.getByRole('radio', { name, exact: true });
export const row = (page: Page, hasText: string) => page.getByRole('row').filter({ hasText });
export const dialog = (page: Page) => page.getByRole('dialog');
export const see = (within: Page | Locator | FrameLocator, text: string | RegExp) =>
  within.getByText(text, { exact: true }).filter({ visible: true }).first().waitFor();

export async function fill(within: Page | Locator, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(within, label).fill(value);
}

/** Presses a dialog's button, and waits until it has done its work. */
export async function agree(page: Page, name: string) {
  await button(dialog(page), name).click();
  await dialog(page).waitFor({ state: 'detached' });
}

export const visit = (page: Page, view: string) => page.evaluate(`location.hash = ${JSON.stringify(`#/${view}`)}`);

export function useConsole() {
  const belfry = useBelfry({ shared: true });
  const browser = useBrowser(belfry);

  async function signIn(
    key: string,
    view?: string,
    { tenant = '', ...options }: BrowserContextOptions & { tenant?: string } = {},
  ) {
    const page = await browser.open(`${belfry.runtime.httpUrl}/console#key=${key}&tenant=${tenant}`, options);
    await page.locator('.shell').waitFor();
    if (view) await visit(page, view);
    return page;
  }

  const shop = (setup: TenantSetup = {}) => belfry.tenant({ users: demoUsers('shop'), scenes: DEMO_SCENES, ...setup });
  return { belfry, browser, signIn, shop };
}
