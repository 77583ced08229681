import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PAGES, root } from '../../scripts/docs/pages.js';

test.each(Object.keys(PAGES))('%s is up to date', async (path) => {
  expect(readFileSync(join(root, path), 'utf8'), `${path} is stale; run \`npm run docs\``).toBe(await PAGES[path]());
});

test('every argument and flag has a description', async () => {
  const page = await PAGES['docs/commands.md']();
  expect(page.match(/^- `[^`]+`: *$/gm) ?? []).toEqual([]);
});
