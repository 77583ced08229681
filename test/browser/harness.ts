import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { serveDashboard } from '#dashboard/server/serve.js';

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

let launched: Promise<Browser> | undefined;

/** Playwright ends the browser when this process ends. */
function launch() {
  const find = 'command -v chromium || { echo "The browser tests need chromium on the PATH." >&2; exit 1; }';
  return chromium.launch({
    executablePath: execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim(),
    args: FLAGS,
  });
}

/**
 * Opens a URL in a new profile. The test fails on a console error, an exception, a dialog, or a request to anywhere else.
 * One that provokes an error on purpose takes it out of `problems`.
 */
export async function openPage(url: string, options: BrowserContextOptions = {}) {
  const browser = await (launched ??= launch());
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  context.setDefaultTimeout(60_000);
  const own = url.startsWith('file:') ? url.split('#')[0] : `${new URL(url).origin}/`;
  const problems: string[] = [];
  context.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  context.on('weberror', (error) => problems.push(String(error.error().stack)));
  context.on('dialog', (dialog) => (problems.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
  context.on('request', (request) => request.url().startsWith(own) || problems.push(`request: ${request.url()}`));
  onTestFinished(async () => {
    const seen = [...problems];
    await context.close();
    expect(seen).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(url);
  return { page, url, problems };
}

/** Serves the store of `cwd` from this process, and opens a route such as `/runs/r/logs`. */
export async function openDashboard(cwd: string, route = '/', options?: BrowserContextOptions) {
  const dashboard = await serveDashboard(join(cwd, '.imru'));
  onTestFinished(() => dashboard.close());
  return openPage(`${dashboard.url}#${route}`, options);
}

/** The texts in one column of the table with this label. */
export async function columnOf(page: Page, label: string, index: number) {
  const cells = page.locator(`table[aria-label="${label}"] td:nth-child(${index + 1})`);
  return (await cells.allTextContents()).map((text) => text.trim());
}

/** The value beside or under a label, in a list of facts or figures. */
export function factOf(page: Page, label: string) {
  return page.locator(`dt:text-is("${label}") + dd`).first().textContent();
}
